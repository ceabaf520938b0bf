from rxpulse_cli.main import main

main()
