from benchmarks.omissions import main

main()
