local drone_class = ue.find_class("Sandbox.Drone") or ue.find_class("BP_Drone_C")

test("a hit is halved", function()
    local drone = test.spawn(drone_class, { Health = 100 })
    drone:TakeHit(10)
    test.equal(drone.Health, 95)
end)

test("so are the hits that each frame brings", function()
    local drone = test.spawn(drone_class)
    test.frames(8)
    test.equal(drone.Health, 99)
end)
