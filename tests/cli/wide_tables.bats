#!/usr/bin/env bats
# Tables with their results side by side, and headers of several lines.
load common

CURVES=("1 node, write 1:500, 2:900*, 4:950" "4 nodes, write 1:520, 2:1000, 4:1900*")

# table LINE...: writes t.csv.
table() { printf '%s\n' "$@" >t.csv; }

@test "a column for each count, however the headings and the title say so" {
    local header
    for header in 'nodes,1 OST,2 OSTs,4 OSTs' 'nodes,ost1,ost2,ost4' 'nodes\stripes,1,2,4' \
        'nodes,stripe_count=1,stripe_count=2,stripe_count=4' $',Stripe count,,\nnodes,1,2,4' \
        $'stripe_count,1,2,4\nnodes,,,'; do
        table 'Bandwidth (MiB/s)' "$header" 1,500,900,950 4,520,1000,1900
        run stripecast summarize t.csv
        has "6 runs of 2 patterns" "${CURVES[@]}"
    done
    table '1 OST,2 OSTs,4 OSTs,nodes,checked' MiB/s,MiB/s,MiB/s,, 500,900,950,1,yes 520,1000,1900,4,yes
    run stripecast summarize t.csv
    has "6 runs of 2 patterns" "${CURVES[@]}"
    table 'nodes,bw_1_ost,bw_2_ost,bw_4_ost,mean' 1,500,900,950,783 4,520,1000,1900,1140 Mean,510,950,1425,
    run stripecast summarize t.csv
    has "6 runs of 2 patterns" "${CURVES[@]}"
}

@test "a row for each count, in Markdown, with blanks or with semicolons" {
    table '| stripes | 1 node | 4 nodes |' '|---|---|---|' '| 1 | 500 MiB/s | 520 MiB/s |' \
        '| 2 | 900 MiB/s | 1000 MiB/s |' '| 4 | 950 MiB/s | 1900 MiB/s |'
    run stripecast summarize t.csv
    has "${CURVES[@]}"
    table '# throughput' 'osts  nodes=1  nodes=4' '1 500 520' '2 900 1000' '4 950 1900'
    run stripecast summarize t.csv
    has "${CURVES[@]}"
    table 'GiB/s;;' 'osts;1M stripes;4M stripes' '1;0,5;0,25' '4;1,5;2,5'
    stripecast import t.csv --format json |
        holds '[.runs[] | [.ost_number, .stripe_size, .bandwidth]] | sort ==
            [[1, 1048576, 512], [1, 4194304, 256], [4, 1048576, 1536], [4, 4194304, 2560]]'
}

@test "repeats side by side, of times too; a gap is no failure, and an unlabelled total no run" {
    table 'Time in seconds' 'osts,totaldata,run 1,run 2,run 3' 1,1G,2,2,4 4,1G,1,,failed
    run stripecast summarize t.csv
    has "4 runs of 1 pattern, and 1 that failed" "1:512, 4:1024*" "first on line 4"
    table 'bw' 'osts,1 node,4 nodes' 1,500,520 2,900,1000 4,950,1900 8,940,1950 15,3290,5370
    run stripecast summarize t.csv
    has "8 runs of 2 patterns" "totals"
}

@test "writes and reads, in one table or in two; -1 and all are counts" {
    table 'osts,write run1 (MiB/s),write run2,read run1,read run2' 1,100,102,200,202 4,400,402,900,902
    run stripecast summarize t.csv
    has "write 1:101, 4:401*" "read 1:201, 4:901*"
    table 'Write bandwidth' 'nodes,1 OST,all OSTs' 2,100,400 '' 'Read bandwidth' 'nodes,1 OST,-1 OSTs' 2,200,900
    run stripecast summarize t.csv --targets 16
    has "write 1:100, 16:400*" "read 1:200, 16:900*"
    table 'Bandwidth in GiB per second' ,Write,,Read, 'nodes,1 OST,4 OSTs,1 OST,4 OSTs' 2,1,2,3,4
    run stripecast summarize t.csv
    has "write 1:1024, 4:2048*" "read 1:3072, 4:4096*"
    table 'Read bandwidth' 'nodes,1 OST,4 OSTs' 2,200,900 Writes 2,100,400
    run stripecast summarize t.csv
    has "write 1:100, 4:400*" "read 1:200, 4:900*"
}

@test "parts with titles of their own are not pooled, and none is passed over" {
    table 'Bandwidth, shared' 'nodes,1 OST,4 OSTs' 2,500,1800 'Bandwidth, file per process' 'nodes,1 OST,4 OSTs' 2,520,1900
    run stripecast summarize t.csv
    has "4 runs of 2 patterns" "1:500, 4:1800*" "1:520, 4:1900*"
    table Bandwidth 'nodes,1 OST,4 OSTs' 2,500,1800 '' 'Write time (s)' 2,130,36
    refused 1 "line 5, 'Write time (s)', seems to begin another part" summarize t.csv
    table Bandwidth 'nodes,1 OST,4 OSTs' 2,500,1800 '' 'Tuesday' 'nodes,1 OST,4 OSTs' 2,130,36
    refused 1 "no column gives the result" summarize t.csv
}

@test "units: of each column, of the headings' setting, and only where a title means them" {
    local header title
    for header in 'nodes,1 OST (MiB/s),4 OSTs (GiB/s)' $'nodes,1 OST,4 OSTs\n,MiB/s,GiB/s'; do
        table "$header" 2,500,2
        run stripecast summarize t.csv
        has "1:500, 4:2048*"
    done
    for title in 'Time (s)' 'Write time, min of 3 runs (s)' $'They promised GB/s rates.\nIt takes, in seconds:' \
        $'IOR bandwidth benchmark\nWrite time [s]'; do
        table "$title" 'totaldata,1 OST,4 OSTs' 1G,2,0.5
        run stripecast summarize t.csv
        has "1:512, 4:2048*"
    done
    table 'Bandwidth test' 'totaldata,1 OST (ms),4 OSTs (ms)' 1G,2000,500
    run stripecast summarize t.csv
    has "1:512, 4:2048*"
    table 'Bandwidth on Lustre 2.15 (GiB/s)' ',Transfer size (KiB),' 'osts,1024,4096' 1,0.5,1 4,2,3
    run stripecast summarize t.csv
    has "1 MiB requests, write 1:512, 4:2048*" "4 MiB requests, write 1:1024, 4:3072*"
    for title in 'Bandwidth per node (MiB/s)' 'Throughput (IOPS)' 'Bandwidth on 100 Gb/s links' 'log10 bandwidth' \
        'Our bandwidth is poor. This is how long it takes:'; do
        table "$title" 'nodes,1 OST,4 OSTs' 2,500,1800
        refused 1 "no column gives the result" summarize t.csv
    done
    table 'Write time' 'nodes,1 OST,4 OSTs' 2,130,36
    refused 1 "--column runtime=timed_cells" summarize t.csv
}

@test "as Jira, R, pandas and a plain ticket show them" {
    table bw '||nodes||1 OST||2 OSTs||4 OSTs||' '|1|500|900|950|' '|4|520|1000|1900|'
    cp t.csv jira
    table bw '  nodes ost_1 ost_2 ost_4' '1 1 500 900 950' '2 4 520 1000 1900'
    cp t.csv r
    table ,bw,bw,bw,bw osts,1,2,4,All nodes,,,, 1,500,900,950,783.33 4,520,1000,1900,1140
    cp t.csv pandas
    table bw 'nodes  1 OST  2 OSTs  4 OSTs' '1  500  900  950' '4  520  1000  1900'
    for file in jira r pandas t.csv; do
        run stripecast summarize $file
        has "6 runs of 2 patterns" "${CURVES[@]}"
    done
    table '||nodes||osts||bw||' '|2|1|500|' '|2|4|1800|'
    run stripecast summarize t.csv
    has "2 nodes, write 1:500, 4:1800*"
}

@test "a long table above or below a wide one is not lost" {
    table bandwidth 'nodes,1 OST,4 OSTs' 2,110,400 '' nodes,osts,bw 16,1,90 16,4,350
    run stripecast summarize t.csv
    has "4 runs of 2 patterns" "2 nodes, write 1:110, 4:400*" "16 nodes, write 1:90"
    table nodes,osts,bw 8,1,100 8,4,300 '' bandwidth 'nodes,1 OST,4 OSTs' 2,110,400
    refused 1 "line 6, column 'osts': '1 OST' is not a number" summarize t.csv
}

@test "what a wide table does not say is asked for, with a command that works" {
    table nodes,1,2,4 1,500,900,950 4,520,1000,1900
    refused 1 "summarize t.csv --column ost_number=headings --column bandwidth=cells" summarize t.csv
    run eval "${output##*$'\n'}"
    has "${CURVES[@]}"
    table 'Speedup of the bandwidth' 'nodes,1 OST,2 OSTs' 1,1.0,1.8
    refused 1 "no column gives the result" summarize t.csv
    table osts,bw_1,bw_4 1,500,520 2,900,1000 4,950,1900
    refused 1 "nothing says what the numbers in its headings are" summarize t.csv
    run stripecast summarize t.csv --column nodes=headings
    has "${CURVES[@]}"
    table ,1,4 1,500,520 2,900,1000 4,950,1900
    run stripecast summarize t.csv --column ost_number=rows --column nodes=headings --column bandwidth=cells
    has "${CURVES[@]}"
    table bw 'osts n1 n4' '1 500 520' '2 1000'
    refused 1 "line 4 has 2 cells, but the header has 3" summarize t.csv
}

@test "a table with one result, or one that a flag chooses, stays long" {
    table osts,ost0,ost1,bw 1,100,0,100 2,90,90,180
    run stripecast summarize t.csv
    has "2 runs of 1 pattern" "1:100, 2:180*"
    table note,osts,Tempo ,1,100 ,2,180
    refused 1 "the columns are: note, osts, Tempo" summarize t.csv
    table 'stripes 1 2 4' '2 nodes each, 3 repeats' '' osts,bw 1,100 2,180
    run stripecast summarize t.csv
    has "2 runs of 1 pattern" "1:100, 2:180*"
    table osts,run1,run2 1,100,110 4,400,440
    for name in run2 3; do
        run stripecast summarize t.csv --column bandwidth=$name
        has "2 runs of 1 pattern" "1:110, 4:440*"
    done
}

@test "the headers of pandas and of merged cells" {
    local header
    for header in $',,bw,bw\n,,mean,std\nnodes,osts,,' $'nodes,osts,bw,bw\n,,mean,std' $'nodes,osts,bw,\n,,avg,stdev'; do
        table "$header" 1,1,500,3 1,2,900,4 1,4,950,5 4,1,520,5 4,2,1000,6 4,4,1900,7
        run stripecast summarize t.csv
        has "6 runs of 2 patterns" "${CURVES[@]}"
    done
    table 'osts,Write (GiB/s),,Read (GiB/s),' ,mean,std,mean,std 1,0.5,0.1,1,0.1 4,2,0.1,3,0.1
    run stripecast summarize t.csv
    has "write 1:512, 4:2048*" "read 1:1024, 4:3072*"
    table osts,Write,Write ,mean,std 1,500,10 4,1800,20
    refused 1 "--column 'bandwidth=mean Write'" summarize t.csv
}

@test "fio's JSON, flattened into columns, has KiB/s" {
    table osts,write.io_kbytes,write.bw_bytes,write.bw 1,1048576,524288000,512000 4,1048576,1048576000,1024000
    run stripecast summarize t.csv
    has "write 1:500, 4:1000*"
}

@test "a name or a title that speaks only of reads makes them reads" {
    printf 'osts,bw\n1,100\n4,400\n' | tee ior_write.csv read_ahead_off.csv >write_and_read.csv
    printf 'osts,bw\n1,200\n4,900\n' >ior_read.csv
    run stripecast summarize ior_write.csv ior_read.csv
    has "write 1:100, 4:400*" "read 1:200, 4:900*" "count as reads"
    for name in read_ahead_off write_and_read; do
        run stripecast summarize $name.csv
        has "write 1:100, 4:400*" "warning" "--set operation=read"
    done
    run stripecast summarize ior_read.csv --set operation=write
    has "write 1:200, 4:900*"
}

@test "10,000 rows are read, and one more is refused" {
    table bw 'nodes,1 OST,4 OSTs'
    seq -f '%g,500,900' 10000 >>t.csv
    [[ $(stripecast summarize t.csv) == "20000 runs of 10000 patterns"* ]]
    echo 10001,500,900 >>t.csv
    refused 1 "past the limit of 10000 rows" summarize t.csv
}
