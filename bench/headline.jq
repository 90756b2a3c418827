# What the README shows: whole hooks, beside the strongest baselines.

def headline_hooks:
  [{name: "body_guard", title: "Test a property, and rarely write it"},
   {name: "body_regen", title: "Keep a timer, and heal the actor"},
   {name: "body_struct", title: "Change a field of a nested struct"},
   {name: "body_distance", title: "Get its location, and measure a distance"},
   {name: "body_tags", title: "Test its tags and its class"},
   {name: "body_steer", title: "Steer it, with vectors"}];

def headline_implementations:
  [{name: "jit", title: "uthunk", colour: "#0969da"},
   {name: "tuned", title: "Lua 5.4, tuned by hand", colour: "#6e7781"},
   {name: "luajit", title: "LuaJIT, unchecked", colour: "#9aa4af"},
   {name: "cpp", title: "C++, unchecked", colour: "#c8d1da"}];

# From the list of cases to the headline's hooks, each with its `ns`.
def headline: . as $cases | [headline_hooks[] | . as $hook | $cases[] | select(.name == $hook.name) | . + $hook];
