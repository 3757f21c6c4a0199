"""Stand-ins for the paid services. They follow the vendors' contracts and reject what they reject."""
