#include "jit/compiler/compiler.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/entries.hpp"
#include "jit/compiler/observer.hpp"
#include "jit/compiler/runtime/departures.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {

Compiler::Compiler(lua_State* main_thread, Abi target, lua_CFunction handler)
    : thread(main_thread), abi(target), error_handler(handler),
      next_leisure(std::chrono::steady_clock::now() + leisure_interval) {
    add_base_intrinsics(thread, intrinsics);
    add_math_intrinsics(thread, intrinsics);
    add_string_intrinsics(thread, intrinsics);
    for (const char* text : {"nil", "boolean", "userdata", "number", "string", "table", "function", "thread",
                             "integer", "float", "__metatable", "__pairs", "__new", "cdata"}) {
        lua_pushstring(thread, text);
        words_[text] = tsvalue(s2v(thread->top.p - 1));
        luaL_ref(thread, LUA_REGISTRYINDEX);
    }
    uthunk_compiler& hub = hub_of(thread);
    hub.offer_frame = offer_frame;
    hub.forget_function = forget_function;
    hub.observe = Observer::observe;
    hub.call_above_frames = call_above_frames;
    hub.mark_running = mark_running;
    hub.forget_dead = forget_dead;
    hub.change_upvalue = change_upvalue;
    hub.expose = expose;
    hub.reach_locals = reach_locals;
    hub.context = this;
}

Compiler::~Compiler() {
    for (Candidate* candidate : std::exchange(candidates, {})) {
        candidate->withdraw();
    }
}

void Compiler::add_host(std::unique_ptr<Host> host) {
    host->number = hosts.size();
    hosts.push_back(std::move(host));
}

void Compiler::stop_running_code() const {
    if (hub_of(thread).innermost != nullptr) {
        hub_of(thread).must_stop = 1;
    }
}

void Compiler::forget_all() {
    stop_running_code();
    for (Candidate* candidate : candidates) {
        candidate->start_afresh();
    }
    free_retired();
}

void Compiler::retire(std::unique_ptr<Unit> unit) {
    unit->candidate = nullptr;
    retired_.push_back(std::move(unit));
}

void Compiler::free_retired() {
    std::erase_if(retired_, [&](const std::unique_ptr<Unit>& unit) {
        const auto* call = static_cast<const Activation*>(hub_of(thread).innermost);
        while (call != nullptr && call->unit != unit.get()) {
            call = call->outer;
        }
        return call == nullptr;
    });
}

bool Compiler::is_sealed(const Table* metatable) const {
    return metatable != nullptr && !has_exposed_metatables_ &&
           std::ranges::any_of(hosts, [&](const auto& host) { return host->is_private(metatable); });
}

bool Compiler::watch(UpVal* upvalue) {
    // An open one is also a register, which Lua writes without a word.
    if (upisopen(upvalue) || assigned_upvalues_.contains(upvalue)) {
        return false;
    }
    upvalue->marked |= uthunk_watched_bit;
    return true;
}

void Compiler::change_upvalue(lua_State* L, UpVal* upvalue) noexcept {
    Compiler& self = *static_cast<Compiler*>(hub_of(L).context);
    upvalue->marked &= static_cast<lu_byte>(~uthunk_watched_bit);
    self.note_assigned(upvalue);
    self.stop_running_code();
    for (Candidate* candidate : self.candidates) {
        candidate->drop_code_with(upvalue);
    }
}

void Compiler::forget_dead(global_State* global) noexcept {
    Compiler& self = *static_cast<Compiler*>(uthunk_compiler_in(global)->context);
    std::erase_if(self.assigned_upvalues_, is_dying);
    if (!self.has_new_objects_ && std::ranges::none_of(self.objects_, is_dying)) {
        return;
    }
    for (Candidate* candidate : self.candidates) {
        candidate->forget_dead();
    }
    try {
        self.objects_.clear();
        for (const Candidate* candidate : self.candidates) {
            candidate->list_objects(self.objects_);
        }
        std::ranges::sort(self.objects_);
        self.objects_.erase(std::ranges::unique(self.objects_).begin(), self.objects_.end());
        self.has_new_objects_ = false;
    } catch (const std::bad_alloc&) {
        self.has_new_objects_ = true;
    }
}

void Compiler::expose(lua_State* L, const void* metatable) {
    Compiler& self = *static_cast<Compiler*>(hub_of(L).context);
    if (metatable == nullptr ? !self.has_exposed_metatables_
                             : self.is_sealed(static_cast<const Table*>(metatable))) {
        self.has_exposed_metatables_ = true;
        self.forget_all();
    }
}

// Unmade values have no place in the frames that are only shown, and code would miss a change to any frame.
void Compiler::reach_locals(lua_State* L, int writes) noexcept {
    const char* const reason = "the debug library reads or writes locals while it runs";
    for (Candidate* candidate : static_cast<Compiler*>(hub_of(L).context)->candidates) {
        if (Observer::is_adding_to(candidate->feedback())) {
            candidate->give_up(reason);
        }
    }
    for (const auto* call = static_cast<const Activation*>(hub_of(L).innermost); call != nullptr;
         call = call->outer) {
        if ((!call->has_left || (writes != 0 && call->unit->is_framed())) &&
            call->unit->candidate != nullptr) {
            call->unit->candidate->give_up(reason);
        }
    }
}

} // namespace uthunk::jit::compiler
