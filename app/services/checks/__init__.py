"""The hosted check: a page of ours between a site's password and its second factor.

The page only collects typing. It is judged when the site fetches the result, so the page has no
verdict to give away, and a lock or a forgotten device in between counts.
"""
