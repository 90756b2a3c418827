return {
    name = "Glancing",
    version = "1.0",
    description = "Scales damage, through an out parameter.",
    settings = { { key = "percent", default = 50, min = 0, max = 400 } },
}
