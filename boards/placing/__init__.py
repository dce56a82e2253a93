"""Where each cell of an ECP5 design goes. nextpnr only checks that, and routes.

Its own placers fix the block RAMs while the logic is still a heap, pack logic too tightly to route,
and leave a few paths far too long. So `floorplan` lays out blocks and `clusters` of logic on the
`die`, and `placer` anneals the `packed` cells by `moves`, under weights from their `timing`.
"""
