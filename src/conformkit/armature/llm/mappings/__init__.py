"""The wire mappings of llm-provider §8: pure functions from a request to a body, and from a reply to a response."""
