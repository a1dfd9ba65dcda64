"""`make live`: the providers against a real model server. See docs/vendors.md."""
