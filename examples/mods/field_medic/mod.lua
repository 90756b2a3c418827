return {
    name = "Field Medic",
    version = "1.0",
    description = "Keeps the sandbox's drones flying.",
    settings = {
        { key = "repair_below", label = "Repair below this health", default = 50, min = 0, max = 100 },
    },
}
