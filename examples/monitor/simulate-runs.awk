# Prints 120 days of SIMULATED runs that end at `now`, as a table for `stripecast monitor`.
# Usage: awk -v now="$(date +%s)" -f simulate-runs.awk

# The same numbers from every awk.
function uniform() {
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
}

function noise(spread) {
    return spread * 2 * (uniform() + uniform() + uniform() - 1.5)
}

BEGIN {
    seed = 20260101
    split("climate cosmology fluid genome lattice seismic", names)
    print "time,application,user,nodes,procs,filestrategy,reqsize,totaldata,operation,stripe_count,bandwidth"
    for (day = 0; day < 120; day++) {
        luck = 0.4 * luck + noise(0.03)
        for (app = 1; app <= 6; app++) {
            count = 4
            speed = (500 + 130 * app) * exp(luck + noise(0.06))
            if (uniform() < 0.04) # another job is in its way
                speed *= 0.4 + 0.4 * uniform()
            if (app == 1 && day < 50) { # it takes the advice on day 50
                count = 1
                speed *= 0.3
            }
            if (app == 3 && day >= 85) # an upgrade cuts its writes
                speed *= 0.6
            printf "%.0f,simulated-%s,%d,8,%d,shared-file,1M,256G,write,%d,%.0f\n",
                now - (120 - day) * 86400 + app * 12000, names[app], 1000 + app, 64 * app, count, speed
        }
    }
}
