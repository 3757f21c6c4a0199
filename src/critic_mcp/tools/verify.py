"""verify_claims: the loop alone, over the claims of a list or a text."""

from critic_mcp.gather.graph import builder

# A run saves itself, so a host's checkpointer, such as that of `langgraph dev`, is not inherited.
graph = builder.compile(name="verify_claims", checkpointer=False)
