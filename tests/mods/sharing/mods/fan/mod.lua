return { requires = "Kit", settings = { { key = "turn", default = 0, reload = true } } }
