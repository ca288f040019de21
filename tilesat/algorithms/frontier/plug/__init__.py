"""Count and find routes by plug DP.

Sweep the cells in reading order. The *frontier* is the list of edges from swept cells to the rest,
and a *plug* is a frontier edge that the route uses. All that the future needs of a partial route
is where its plugs are, and which of them are linked through the swept cells.

The two are kept apart. `frontier` decides where plugs go, which never depends on their links.
`links` says what a move does to the links, which never depends on the plugs' places. So `sweep`
stores no key for a state and hashes nothing: each placing of plugs owns a dense block of counts,
one for each pattern of links, and a move adds block to block through a small shared table.
"""
