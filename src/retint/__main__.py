from retint.cli.main import main

main()
