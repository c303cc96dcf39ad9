from wordbench.cli.app import main

main()
