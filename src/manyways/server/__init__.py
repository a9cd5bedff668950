"""LibreTranslate's protocol and a web page, over HTTP."""
