# The app's texts
en:
  open: Open the map # keep it short
  hello: &hello 'It''s %{name}'
  again: *hello
  order:
    - :year
  size: 3
  maps:
    one: 1 map
    other: "%{count} maps"
  about: >
    A long
    text.

    The end.
  links:
  - text: Help
    href: "/help/me"
  flow: {a: First, b: Second}
