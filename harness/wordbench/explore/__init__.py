"""Looking inside an embedding: neighbours, analogies, measures and plots."""
