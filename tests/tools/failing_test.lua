-- Each of these must fail.

test("values differ", function()
    test.equal({ Place = ue.struct("Vector", { Y = 2 }) }, { Place = { X = 0, Y = 3, Z = 0 } })
end)

test("<odd> & \"name\" \1 \xFF", function() error("]]> <b>") end)
test("the mod logs an error", function() test.spawn("SandboxObject"):Touch() end)
test("an expected error is missing", function() test.expect_error("never") end)
test("an error is lost among other lines", function()
    ue.error("early")
    for _ = 1, 2100 do
        print()
    end
end)
test("not near", function() test.near(0 / 0, 1) end)
test("nothing raised", function() test.raises("x", type, 1) end)

test("it never ends", function()
    repeat until false
end)
