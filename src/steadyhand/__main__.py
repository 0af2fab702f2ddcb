from steadyhand.cli import main

main()
