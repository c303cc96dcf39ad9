"""The embedder interface, and the embeddings that embedders return."""
