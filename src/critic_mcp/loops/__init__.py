"""The LangGraph graphs and the life of a run."""
