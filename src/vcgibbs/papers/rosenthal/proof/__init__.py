"""The computer-assisted proofs of docs/proof*.md. They trust no other code of the project."""
