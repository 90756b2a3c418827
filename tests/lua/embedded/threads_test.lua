-- The game's other threads. ThreadSanitizer runs this file too.

test("on another thread the function runs unhooked, which is counted and logged once", function()
    for _, path in ipairs({ "SandboxObject.Touch", own "BP_Probe_C.NextValue" }) do
        local object, calls = new_probe(), 0
        local id = ue.hook(path, function() calls = calls + 1 end)
        local before = ue.stats().hooks[id].other_thread_calls
        for _ = 1, 3 do
            assert(library:CallOnWorkerThread(object, path:match("%.(.*)")))
        end
        same({ calls, object.Touches + object.Counter }, { 0, 3 })
        same(ue.stats().hooks[id].other_thread_calls, before + 3)
        same(select("#", host.log()), before == 0 and 1 or 0)
    end
end)

test.from_ue4("objects made on another thread join the index while Lua reads it", function()
    local wide = ue.find_class("SandboxWide")
    local before, seen = #ue.find_all(wide), 0
    ue.watch(own "BP_Drone_C.TakeHit", type, { overrides = true })
    library:MakeObjectsOnWorkerThread(wide, 5000)
    for _ = 1, 20 do
        local found = ue.find_all(wide)
        assert(#found >= seen)
        seen = #found
        for _, object in ipairs(found) do
            assert(math.type(object.Member299) == "integer")
        end
    end
    library:JoinWorker()
    same(#ue.find_all(wide), before + 5000)
    library:ReleaseObjects()
    library:CollectGarbageNow()
end)
