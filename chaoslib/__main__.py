from chaoslib.commands.cli import main

main()
