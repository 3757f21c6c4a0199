"""The document model, which every draft, page and file becomes."""
