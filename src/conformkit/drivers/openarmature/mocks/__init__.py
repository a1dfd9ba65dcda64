"""Mocks that need a heavy library, and so are imported only by the parts that use them."""
