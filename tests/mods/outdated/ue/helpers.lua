local helpers = {}

function helpers.heal(actor)
    actor.Health = actor.MaxHealth -- gone: MaxHealth
end

return helpers
