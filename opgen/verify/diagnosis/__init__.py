"""What `verify` does once a case has failed: it shrinks it, says where its values are wrong, and keeps it."""
