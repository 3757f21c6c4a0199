from critic_mcp.cli.main import main

main()
