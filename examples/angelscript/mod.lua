return { name = "Lighthouse", version = "1.0", description = "An actor in AngelScript that flashes once a second" }
