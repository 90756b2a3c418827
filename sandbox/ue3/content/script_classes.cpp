// The classes whose functions are bytecode: Drone, BP_Probe and Sentry.
#include "ue3/content/content.hpp"

namespace sandbox::ue3 {
namespace {

using Script = ScriptWriter;

const Expression zero = token(EX_IntZero);
const Expression one = token(EX_IntOne);
const Expression omitted = token(EX_EmptyParmValue);

Expression float_constant(float value) {
    return token(EX_FloatConst) + operand(value);
}

Expression joined(const Script& script, std::initializer_list<Expression> parts) {
    Expression whole;
    for (const Expression& part : parts) {
        whole = whole.empty() ? part : script.call("Concat_StrStr", {whole, part});
    }
    return whole;
}

// Repeats `Sum = next` Count times.
void write_loop(Script& script, const Expression& next) {
    const int start = script.here();
    const int done = script.jump_unless(script.call("Less_IntInt", {zero, script["Count"]}));
    script.add_to("Sum", next);
    script.let("Count", script.call("Subtract_IntInt", {script["Count"], one}));
    script.jump(start);
    script.land(done);
    script.return_value(script["Sum"]);
}

struct ScriptFunction {
    const char* name;
    const char* signature;
    const char* locals;
    void (*write)(Script&);
    std::uint32_t flags = 0;
};

constexpr ScriptFunction probe_functions[] = {
    {"NextValue", "-> Int", "",
     [](Script& script) {
         script.add_to("Counter", one);
         script.return_value(script["Counter"]);
     }},
    {"AddCounted", "-> Int", "",
     [](Script& script) {
         script.return_value(script.call("Add", {script.call("NextValue"), script.call("NextValue")}));
     }},
    {"EchoCounted", "-> Int", "",
     [](Script& script) { script.return_value(script.call("ScriptEchoInt", {script.call("NextValue")})); }},
    {"DivideCounted", "out Int Remainder -> Int", "",
     [](Script& script) {
         script.return_value(
             script.call("Divide", {int_constant(100), script.call("NextValue"), script["Remainder"]}));
     }},
    {"BothCounted", "Bool First -> Bool", "",
     [](Script& script) {
         const Expression positive = script.call("Greater_IntInt", {script.call("NextValue"), zero});
         script.return_value(script.call("AndAnd_BoolBool", {script["First"], positive}));
     }},
    {"AddLiteralAndLocal", "Int Value -> Int", "Int Local",
     [](Script& script) {
         script.let("Local", script["Value"]);
         script.return_value(script.call("Add_IntInt", {int_constant(40), script["Local"]}));
     }},
    {"Factorial", "Int N -> Int", "",
     [](Script& script) {
         const int is_small = script.jump_unless(script.call("Less_IntInt", {one, script["N"]}));
         const Expression rest =
             script.call("Factorial", {script.call("Subtract_IntInt", {script["N"], one})});
         script.return_value(script.call("Multiply_IntInt", {script["N"], rest}));
         script.land(is_small);
         script.return_value(one);
     }},
    {"Greet", "Str Name -> Str", "Str Text",
     [](Script& script) {
         script.let("Text", joined(script, {string_constant("Hello, "), script["Name"]}));
         script.return_value(joined(script, {script["Text"], string_constant("!")}));
     }},
    {"AddLoop", "Int Count -> Int", "Int Sum", [](Script& script) { write_loop(script, one); }},
    {"LoopCounted", "Int Count -> Int", "Int Sum",
     [](Script& script) { write_loop(script, script.call("NextValue")); }},
    {"ScriptServerPing", "Int Value", "", [](Script& script) { script.add_to("PingTotal", script["Value"]); },
     FUNC_Event | server_rpc},
    {"GraphEvent", "Int Amount", "", [](Script& script) { script.add_to("GraphTotal", script["Amount"]); },
     FUNC_Event},
    {"CalculateDamage", "Int Base, out Int Damage -> Int", "",
     [](Script& script) {
         script.let("Damage", script.call("Multiply_IntInt", {script["Base"], int_constant(2)}));
         script.return_value(script["Base"]);
     }},
    {"Attack", "Int Base -> Int", "Int Damage",
     [](Script& script) {
         script.statement(script.call("CalculateDamage", {script["Base"], script["Damage"]}));
         script.return_value(script["Damage"]);
     }},
    {"CallWithOmitted", "-> Str", "",
     [](Script& script) {
         const Expression space = string_constant(" ");
         script.return_value(joined(
             script, {script.call("ScriptOptional", {one}), space, script.call("NativeOptional", {one}),
                      space, script.call("IndexedOptional", {one, omitted, string_constant("c")})}));
     }},
    {"Reenter", "-> Int", "",
     [](Script& script) {
         script.add_to("Counter", one);
         script.return_value(script.call("Add_IntInt", {one, script.call("Reenter")}));
     },
     FUNC_Singular},
    {"ScriptSumFixed", "Int Values[4] -> Int", "Int Sum",
     [](Script& script) {
         for (int i = 0; i < 4; ++i) {
             script.add_to("Sum", token(EX_ArrayElement) + int_constant(i) + script["Values"]);
         }
         script.return_value(script["Sum"]);
     }},
    {"ScriptFireDelegate", "Int Value", "",
     [](Script& script) {
         script.statement(token(EX_DelegateFunction) + token(0) + operand(script.property("DelegateValue")) +
                          operand(make_name("SandboxDelegate")) + script["Value"] +
                          token(EX_EndFunctionParms));
     }},
    {"Construct", "Class<Object> Type, Str ObjectName -> Object*", "",
     [](Script& script) {
         script.return_value(token(EX_New) + token(EX_Nothing) + script["ObjectName"] + token(EX_Nothing) +
                             script["Type"] + token(EX_Nothing));
     }},
    {"ToName", "Str Text -> Name", "",
     [](Script& script) { script.return_value(cast(CST_StringToName, script["Text"])); }},
    {"Mood", "-> Int", "", [](Script& script) { script.return_value(one); }},
    {"AskMood", "-> Int", "", [](Script& script) { script.return_value(script.call("Mood")); }},
};

constexpr const char* touch_signature =
    "Actor* Other, PrimitiveComponent* OtherComp, Vector HitLocation, Vector HitNormal";

constexpr ScriptFunction sentry_functions[] = {
    {"Touch", touch_signature, "", [](Script& script) { script.add_to("Touches", one); }, FUNC_Event},
    {"Timer", "", "", [](Script& script) { script.add_to("TimerCalls", one); }, FUNC_Event},
    {"BeginState", "Name PreviousStateName", "", [](Script& script) { script.add_to("StatesBegun", one); },
     FUNC_Event},
    {"CountActors", "Class<Actor> Type -> Int", "Actor* Each, Int Count",
     [](Script& script) {
         const int loop = script.begin_foreach(script.call("AllActors", {script["Type"], script["Each"]}));
         script.statement(script.call("AddAdd_Int", {script["Count"]}));
         script.end_foreach(loop);
         script.return_value(script["Count"]);
     }},
};

constexpr ScriptFunction drone_functions[] = {
    {"Tick", "Float DeltaTime", "",
     [](Script& script) {
         script.add_to("Ticks", one);
         script.statement(script.call("TakeHit", {float_constant(0.25F)}));
     },
     FUNC_Event},
};

template <class Functions>
void declare_script_class(Declarer& declare, const char* name, const char* super, const char* members,
                          const Functions& functions) {
    declare.add_class(name, super).flags = 0;
    declare.members(members, CPF_Edit);
    for (const ScriptFunction& function : functions) {
        Declarer::add_variables(
            declare.function(function.name, scripted | function.flags, function.signature), function.locals);
    }
}

template <class Functions>
void write_functions(const std::string& owner, const Functions& functions) {
    for (const ScriptFunction& function : functions) {
        write_script(owner + function.name, function.write);
    }
}

void finish_probe() {
    const std::string owner = "Sandbox.BP_Probe.";
    require<UClass>("Sandbox.BP_Probe")
        ->Interfaces.add({require<UClass>("Sandbox.SandboxScriptInterface"), nullptr});
    write_functions(owner, probe_functions);
    for (const TestKind& kind : test_kinds()) {
        write_script(owner + "ScriptEcho" + kind.name,
                     [](Script& script) { script.return_value(script["Value"]); });
        write_script(owner + "ScriptCopy" + kind.name,
                     [](Script& script) { script.let("Out", script["In"]); });
        write_script(owner + "ScriptSwap" + kind.name, [](Script& script) {
            script.let("Kept", script["A"]);
            script.let("A", script["B"]);
            script.let("B", script["Kept"]);
        });
    }
    const auto join_all = [](Script& script) {
        const Expression bar = string_constant("|");
        script.return_value(
            joined(script, {cast(CST_IntToString, script["A"]), bar, cast(CST_IntToString, script["B"]), bar,
                            script["C"], bar, script["D"]}));
    };
    write_script(owner + "ScriptOptional", join_all, {int_constant(5), "", string_constant("d")});
    write_script(owner + "Excited.Mood", [](Script& script) {
        const Expression calm = call(EX_GlobalFunction, require<UFunction>("Sandbox.BP_Probe.Mood"), {});
        script.return_value(script.call("Add_IntInt", {calm, one}));
    });
}

} // namespace

void declare_script_classes(Declarer& declare) {
    declare_script_class(declare, "Drone", "Actor", "Float Health, Int Ticks", drone_functions);
    declare.function("TakeHit", scripted, "Float Amount -> Float");

    declare_script_class(declare, "BP_Probe", "SandboxObject", "Int Counter, Int GraphTotal",
                         probe_functions);
    declare_value_functions(declare, "Script", scripted);
    declare.function("EmptyEvent", event, "Int Value");
    declare.function("ScriptOptional", scripted,
                     "Int A, optional Int B, optional Str C, optional Str D -> Str");
    declare.add_state("Excited");
    declare.function("Mood", scripted, "-> Int");
    declare.add_state("Frantic", "Excited");

    declare_script_class(declare, "Sentry", "Actor",
                         "Int Touches, Int TimerCalls, Int StatesBegun, Int Steps", sentry_functions);
    declare.add_state("Patrol");
    declare.add_state("Deaf");
    declare.function("Touch", event, touch_signature);

    declare.add_class("SandboxUnlinked", "Object").flags = 0;
    declare.function("Unbound", scripted, "");
    if (stock::has_own_classes) {
        declare.add_class("SandboxViewportClient", "GameViewportClient").flags = 0;
        declare.function("PostRender", event | FUNC_Defined, "Canvas* Canvas");
    }
}

void finish_script_classes() {
    auto* drone = require<UClass>("Sandbox.Drone");
    write_functions("Sandbox.Drone.", drone_functions);
    write_take_hit(require<UFunction>("Sandbox.Drone.TakeHit"), false);
    set_member(default_object(drone), "Health", Kind::Float, 100.0F);
    StaticConstructObject(drone, drone->Outer, make_name("DroneArchetype"),
                          RF_Public | RF_ArchetypeObject | RF_RootSet);
    finish_probe();
    write_functions("Sandbox.Sentry.", sentry_functions);
    write_script("Sandbox.Sentry.Patrol", [](Script& script) {
        script.add_to("Steps", one);
        script.statement(script.call("Sleep", {float_constant(0.5F)}));
        script.jump(0);
    });
    if (stock::has_own_classes) {
        write_script("Sandbox.SandboxViewportClient.PostRender", [](Script& script) {
            const auto* inherited = require<UFunction>("Engine.GameViewportClient.PostRender");
            if (inherited->NumParms == 1) {
                script.statement(call(EX_FinalFunction, inherited, {script["Canvas"]}));
            }
        });
    }
}

void write_take_hit(UFunction* function, bool doubled) {
    Script script(function);
    const Expression amount = doubled
                                  ? script.call("Multiply_FloatFloat", {script["Amount"], float_constant(2)})
                                  : script["Amount"];
    script.let("Health", script.call("Subtract_FloatFloat", {script["Health"], amount}));
    script.return_value(script["Health"]);
    script.finish();
}

UObject* spawn_drone() {
    static auto* const type = require<UClass>("Sandbox.Drone");
    return spawn_actor(type);
}

} // namespace sandbox::ue3
