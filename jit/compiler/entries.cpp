#include "jit/compiler/entries.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/policy.hpp"
#include "jit/compiler/runtime/framed.hpp"

#include <algorithm>
#include <climits>

namespace uthunk::jit::compiler {
namespace {

// In calls or rounds. What is hot has been interpreted for about as long as compiling it takes.
constexpr int warm_count = 200;
constexpr int hot_count = 20000;
// A prime, so that nested loops, which share a counter, each get their turn.
constexpr int count_between_offers = 97;

class Entry final : public Gate {
public:
    Entry(Compiler& compiler, const Proto& function, int pc)
        : compiler_(compiler), function_(function), pc_(pc), candidate_(compiler, *this, &function, pc) {}

    // Gives the code if there is any, and else sets the counter for the next offer.
    FramedCode reach(lua_State* L, int& counter) {
        if (route_ == Route::warming && is_due()) {
            counter = candidate_.warm_up_frame(L) ? 0 : count_between_offers;
        } else if (route_ != Route::compiled) {
            const bool is_for_calls = &counter == &uthunk_heat_of(&function_)->calls_left;
            counter = route_ == Route::interpreted && is_for_calls ? INT_MAX : count_between_offers;
        }
        return code_;
    }

    [[nodiscard]] std::string name() const override {
        std::array<char, LUA_IDSIZE> file{"?"};
        if (function_.source != nullptr) {
            luaO_chunkid(file.data(), getstr(function_.source), tsslen(function_.source));
        }
        return fmt::format("{}:{}", file.data(), luaG_getfuncline(&function_, pc_));
    }

    [[nodiscard]] const char* obstacle() const override {
        for (const auto& host : compiler_.hosts) {
            if (const char* reason = host->obstacle()) {
                return reason;
            }
        }
        return nullptr;
    }

    void set_route(Route route, const void* code) override {
        uthunk_heat& record = *uthunk_heat_of(&function_);
        route_ = route;
        code_ = reinterpret_cast<FramedCode>(const_cast<void*>(code));
        record.code = pc_ == 0 ? code_ : record.code;
        record.calls_left = std::min(record.calls_left, count_between_offers);
    }

private:
    bool is_due() {
        if (count_ >= hot_count || policy() != Policy::hot) {
            return true;
        }
        count_ += count_between_offers;
        if (const auto now = std::chrono::steady_clock::now(); now >= compiler_.next_leisure) {
            compiler_.next_leisure = now + leisure_interval;
            count_ = hot_count;
        }
        return false;
    }

    Compiler& compiler_;
    const Proto& function_;
    int pc_;
    int count_ = warm_count;
    Route route_ = Route::warming;
    FramedCode code_ = nullptr;
    Candidate candidate_;
};

using Entries = std::map<int, Entry>; // by their instructions

// The interpreter also starts on a frame that is in the middle of its work, as after a yield.
bool is_entry(const Proto& function, int pc, const int& counter) {
    return &counter != &uthunk_heat_of(&function)->calls_left || pc == start_of(function);
}

// Only locals are live there. The other registers hold what earlier calls have left, which code never
// overwrites.
[[gnu::noinline]] void collect_at_entry(lua_State* L, const Proto& function, int pc) {
    const auto is_active = [pc](const LocVar& it) { return it.startpc <= pc && pc < it.endpc; };
    const std::ptrdiff_t top = savestack(L, L->top.p);
    L->top.p = L->ci->func.p + 1 +
               std::ranges::count_if(
                   std::span(function.locvars, static_cast<std::size_t>(function.sizelocvars)), is_active);
    luaC_step(L);
    L->top.p = restorestack(L, top);
}

[[gnu::noinline]] FramedCode find_code(lua_State* L, const Proto& function, int pc, int& counter) noexcept {
    uthunk_heat& record = *uthunk_heat_of(&function);
    if (!is_entry(function, pc, counter)) {
        counter = record.code == nullptr && pc != 0 ? count_between_offers : 0;
        return nullptr;
    }
    if (record.entries == nullptr && policy() == Policy::off) {
        counter = INT_MAX;
        return nullptr;
    }
    if (std::exchange(record.is_counted, 1) == 0 && policy() == Policy::hot) {
        record.calls_left = record.rounds_left = warm_count;
        return nullptr;
    }
    try {
        record.entries = record.entries != nullptr ? record.entries : new Entries;
        Compiler& compiler = *static_cast<Compiler*>(hub_of(L).context);
        Entries& entries = *static_cast<Entries*>(record.entries);
        return entries.try_emplace(pc, compiler, function, pc).first->second.reach(L, counter);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

} // namespace

int offer_frame(lua_State* L, CallInfo* frame, int* counter) {
    const Proto& function = *clLvalue(s2v(frame->func.p))->p;
    *counter = 0;
    const auto pc = static_cast<int>(frame->u.l.savedpc - function.code);
    if (l_unlikely(L->l_G->GCdebt > 0) && uthunk_heat_of(&function)->entries != nullptr &&
        !is_stripped(function) && is_entry(function, pc, *counter)) {
        collect_at_entry(L, function, pc);
    }
    if (L->hookmask != 0) {
        return 0;
    }
    FramedCode code = pc == 0 ? uthunk_heat_of(&function)->code : nullptr;
    code = code != nullptr ? code : find_code(L, function, pc, *counter);
    return code != nullptr && run_in_frame(L, frame, code) ? 1 : 0;
}

void forget_function(Proto* function) noexcept {
    delete static_cast<Entries*>(uthunk_heat_of(function)->entries);
}

} // namespace uthunk::jit::compiler
