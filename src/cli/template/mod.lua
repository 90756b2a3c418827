return {
    name = "NAME",
    version = "0.1.0",
    description = "Softens the hits that the sandbox's drones take.",
    settings = {
        { key = "share", label = "Share of each hit that gets through", default = 0.5, min = 0, max = 1 },
    },
}
