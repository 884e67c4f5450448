"""Kafka: clients, topics, messages, and the transactional loop that the stages run in."""
