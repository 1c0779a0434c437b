"""Checks the manual against the files and the programs. Usage: check_docs.py links|flags FOLDER"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
# Code that starts with one of these words shows the flags of someone else's program.
OTHER_PROGRAM = re.compile(
    r"(`|^ *)(\w+=\S+ )*(srun|mpiexec|ior|lfs|beegfs\S*|darshan-parser|cc|cmake|systemctl|make|"
    r"\S*test-system) [^`\n]*",
    re.M,
)


def markdown_pages(root: Path) -> list[Path]:
    folders = (".", "docs", "examples", "bench", "testbed", "tests/*", "src/*")
    return [page for folder in folders for page in root.glob(f"{folder}/*.md")]


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def broken_links(root: Path) -> Iterator[str]:
    for page in markdown_pages(root):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists():
                yield f"{page}: there is no {path}"
            elif anchor and anchor not in anchors(target):
                yield f"{page}: {target.name} has no heading #{anchor}"
    for page in root.glob("docs/man/*.scd"):
        for path in re.findall(r"_(docs/[\w.-]+)_", page.read_text()):
            if not (root / path).exists():
                yield f"{page}: there is no {path}"


def help_of(command: str) -> str:
    return subprocess.check_output([*command.split(), "--help"], text=True)


def flags_by_command(root: Path) -> dict[str, set[str]]:
    overview = help_of("stripecast")
    listing = overview.split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  (\w+(?: \w+)?)  ", listing, re.M)
    helps = {f"stripecast {name}": help_of(f"stripecast {name}") for name in names}
    helps["stripecast"] = overview
    for program in ("stripecastd", "stripecast-probe"):
        if shutil.which(program):
            helps[program] = help_of(program)
        else:
            print(f"{program} is not built, so its flags are not checked")
            helps[program] = next(root.glob(f"docs/man/{program}.?.scd")).read_text()
    flags = {command: set(FLAG.findall(text)) for command, text in helps.items()}
    plugin = (root / "contrib/slurm/spank.c").read_text()
    flags["sbatch"] = {f"--{name}" for name in re.findall(r'"(stripecast-[a-z]+)"', plugin)}
    flags["sbatch"] |= {"--export", "--wrap"}  # its own
    return flags


def unknown_flags(root: Path) -> Iterator[str]:
    flags = flags_by_command(root)
    all_flags = set().union(*flags.values())
    commands = "|".join(sorted(flags, key=len, reverse=True))
    synopsis = re.compile(rf"(?:^ *|`|build/)({commands}) ([^`\n]*)", re.M)
    for page in [*markdown_pages(root), *root.glob("docs/man/*.scd")]:
        if page.name in ("development.md", "CHANGELOG.md"):  # scripts' flags, and former ones
            continue
        text = re.sub(r"\\\n|\n {8}", " ", page.read_text())  # joins continued lines
        text = OTHER_PROGRAM.sub("", text)
        own_program = page.name.split(".")[0]
        is_own_page = own_program in ("stripecastd", "stripecast-probe")
        for flag in set(FLAG.findall(text)) - (flags[own_program] if is_own_page else all_flags):
            yield f"{page}: there is no flag {flag}"
        for command, arguments in synopsis.findall(text):
            for flag in set(FLAG.findall(arguments.split(" -- ")[0])) - flags[command]:
                yield f"{page}: {command} has no flag {flag}"


if __name__ == "__main__":
    check = {"links": broken_links, "flags": unknown_flags}[sys.argv[1]]
    folder = Path(sys.argv[2])
    if not (folder / "README.md").exists():
        sys.exit(f"{folder} has no manual")
    sys.exit("\n".join(check(folder)) or None)
