from varmatch_cli.cli.main import main

main()
