-brand = Atlas
# On a button
open = Open the map
    .title = Opens { -brand }
    .accesskey = O

hello =
    Hello {$name}.
    Use {"{"} here.
maps = You have { $count ->
        [0] no maps
        [one] one map
       *[other] { $count } maps
    } today
field =
    .label = Your name
