"""One operator's folder in ops-math, or in another of the vendor's ops repositories."""
