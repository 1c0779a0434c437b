"""Runs the queries of dashboards and of the loaded rules on a Prometheus that scrapes METRICS.
Usage: check_queries.py HOST:PORT METRICS DASHBOARD..."""

import json
import re
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

# The recorded targets are all well, and one span is too little to compare their service times.
MAY_BE_EMPTY = ('state!="up"', "stripecast_target_slowness_ratio")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(route: str, **fields: str) -> Any:
    url = f"http://{sys.argv[1]}/api/v1/{route}?{urllib.parse.urlencode(fields)}"
    with OPENER.open(url, timeout=20) as answer:
        return json.load(answer)["data"]


def evaluated_rules() -> list[Any]:
    """It waits until they have seen a scrape."""
    end = time.monotonic() + 90
    while time.monotonic() < end:
        try:
            if ask("query", query="count_over_time(stripecast_changes_total[1m]) > 2")["result"]:
                return [rule for group in ask("rules")["groups"] for rule in group["rules"]]
        except OSError:
            pass  # it is still starting
        time.sleep(0.2)
    sys.exit("Prometheus scraped nothing")


def main() -> None:
    rules = evaluated_rules()
    metrics = Path(sys.argv[2]).read_text()
    exported = set(re.findall(r"^# TYPE (\w+)", metrics, re.M))
    samples = len(re.findall(r"^stripecast_", metrics, re.M))
    assert len(ask("query", query='{__name__=~"stripecast_.*"}')["result"]) == samples
    assert 'a "b" \\ é' in ask("label/application/values")
    assert rules and all(rule["health"] == "ok" for rule in rules), rules
    assert not ask("alerts")["alerts"]

    queries = [(rule["query"], False) for rule in rules]
    (filesystem,) = ask("label/filesystem/values")
    for path in sys.argv[3:]:
        dashboard = json.loads(Path(path).read_text())
        for variable in dashboard["templating"]["list"]:
            for metric, label in re.findall(r"label_values\((\w+), (\w+)\)", variable["query"]):
                queries.append((f'{metric}{{{label}!=""}}', True))
        for panel in dashboard["panels"]:
            for target in panel["targets"]:
                query = target["expr"].replace("$filesystem", filesystem)
                queries.append((query, not any(part in query for part in MAY_BE_EMPTY)))
    for query, has_data in queries:
        names = set(re.findall(r"stripecast_\w+", query))
        assert names and names <= exported, f"not exported: {names - exported} in {query}"
        assert ask("query", query=query)["result"] or not has_data, f"no data: {query}"


main()
