return { load_after = { "Kit", "fan" } }
