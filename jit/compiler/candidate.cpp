#include "jit/compiler/candidate.hpp"

#include "base/log.hpp"
#include "jit/compiler/back/lowering.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/observer.hpp"
#include "jit/compiler/policy.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint32_t calls_before_observing = 40;
constexpr std::uint32_t observed_calls = 12;
constexpr std::uint32_t observed_frames = 4;
constexpr std::uint32_t calls_between_asking = 8; // for the time to compile
constexpr std::uint32_t most_compilations = 40;
// Each exit is observed that often, and then now and again.
constexpr std::uint32_t observed_exits = 16;
// An exit that teaches nothing has new code made after the first count, since a table that the code looked
// into may have changed. After the second it is judged by how often it is taken.
constexpr std::uint32_t few_exits = 64;
constexpr std::uint32_t many_exits = 2048;
constexpr double cost_of_leaving = 90; // in nanoseconds
// Code in a frame may loop for any time before it exits, so it is judged by the clock.
constexpr auto least_time_between_exits = std::chrono::nanoseconds(150);

bool is_eager() {
    return policy() == Policy::eager;
}

// Compiling may take a few milliseconds at once, and a tenth of the time in the long run, so that a thousand
// hooks which get hot in one frame do not hold it up.
constexpr int time_share = 10;
constexpr auto time_credit = time_share * std::chrono::milliseconds(4);

// Hooks have an account of their own, so that they never wait for other code.
Clock::time_point& paid_until(bool is_hook) {
    static std::array<Clock::time_point, 2> moments;
    return moments.at(is_hook ? 1 : 0);
}

void charge_time_since(Clock::time_point start, Clock::time_point& account) {
    // Anything longer is the system having stopped the thread.
    constexpr Clock::duration longest = std::chrono::milliseconds(50);
    account = std::max(account, start) + time_share * std::min(Clock::now() - start, longest);
}

void (*graph_filter)(Graph&) = nullptr;

std::size_t footprint_of(const Unit& unit, const Graph& graph) {
    std::size_t bytes = sizeof unit + unit.code_size + unit.locations.capacity() * sizeof(Location) +
                        graph.exits.capacity() * sizeof(Exit);
    for (const LuaStack& snapshot : graph.snapshots) {
        bytes +=
            sizeof snapshot + snapshot.slots.size() * sizeof(Value) + snapshot.frames.size() * sizeof(Frame);
        for (const Unmade& object : snapshot.unmade) {
            bytes += sizeof object + object.fields.size() * sizeof(Unmade::Field);
        }
    }
    for (const Context& context : unit.feedback->contexts) {
        bytes += context.sites.size() * (sizeof(Site) + sizeof(Seen) + 2 * sizeof(Registers));
    }
    return bytes;
}

Site& site_of(const Unit& unit, const Exit& exit) {
    const Frame& frame = unit.snapshots[exit.snapshot].frames.back();
    return frame.context->sites[static_cast<std::size_t>(frame.pc)];
}

} // namespace

void set_graph_filter(void (*filter)(Graph&)) {
    graph_filter = filter;
}

void set_compiling_paid_until(Clock::time_point moment) {
    paid_until(false) = paid_until(true) = moment;
}

std::size_t& code_room() {
    static std::size_t room = most_code_bytes;
    return room;
}

Candidate::Candidate(Compiler& compiler, Root& root, const LClosure* closure)
    : compiler_(&compiler), gate_(root), function_(closure->p), root_(&root), closure_(closure) {
    compiler.candidates.insert(this);
}

Candidate::Candidate(Compiler& compiler, Gate& gate, const Proto* function, int pc)
    : compiler_(&compiler), gate_(gate), function_(function), entry_pc_(pc) {
    compiler.candidates.insert(this);
}

Candidate::~Candidate() {
    withdraw();
}

void Candidate::withdraw() {
    if (compiler_ != nullptr) {
        give_up("it has been withdrawn");
        drop_feedback();
        std::exchange(compiler_, nullptr)->candidates.erase(this);
    }
}

void Candidate::drop_code() {
    rejected_.reset();
    if (unit_) {
        code_room() += unit_->footprint;
        compiler_->retire(std::move(unit_));
    }
}

void Candidate::prepare_feedback() {
    feedback_ = feedback_ ? feedback_ : std::make_shared<Feedback>(function_, entry_pc_);
    ++feedback_->observed_calls;
    compiler_->note_new_objects();
}

void Candidate::drop_feedback() {
    Observer::stop_all(*compiler_, feedback_.get());
    feedback_.reset();
}

void Candidate::start_afresh() {
    drop_feedback();
    reason_.clear();
    compilations_ = 0;
    warm_up_again();
}

void Candidate::give_up(std::string reason, std::unique_ptr<Unit> unit) {
    drop_code();
    reason_ = std::move(reason);
    rejected_ = std::move(unit);
    gate_.set_route(Gate::Route::interpreted, nullptr);
}

void Candidate::warm_up_again() {
    drop_code();
    warm_calls_ = 0;
    is_waiting_ = false;
    gate_.set_route(Gate::Route::warming, nullptr);
}

void Candidate::drop_code_with(const void* object) {
    if (unit_ && std::ranges::find(unit_->objects, object) != unit_->objects.end()) {
        warm_up_again();
    }
}

void Candidate::forget_dead() {
    if (rejected_ && std::ranges::any_of(rejected_->objects, is_dying)) {
        rejected_.reset();
    }
    if (unit_ && std::ranges::any_of(unit_->objects, is_dying)) {
        warm_up_again();
    }
    if (feedback_) {
        feedback_->forget_dead();
    }
}

void Candidate::list_objects(std::vector<const void*>& objects) const {
    for (const Unit* unit : {unit_.get(), rejected_.get()}) {
        if (unit != nullptr) {
            objects.insert(objects.end(), unit->objects.begin(), unit->objects.end());
        }
    }
    if (feedback_) {
        objects.insert(objects.end(), feedback_->objects().begin(), feedback_->objects().end());
    }
}

const char* Candidate::obstacle() const {
    if (policy() == Policy::off) {
        return "the compiler is off";
    }
    if (is_stripped(*function_)) {
        return "it was loaded without its debug information";
    }
    const bool is_loop = entry_pc_ > start_of(*function_);
    return function_->sizecode >
                   (is_loop ? Feedback::most_instructions_around_loop : Feedback::most_instructions)
               ? "it is too large"
               : gate_.obstacle();
}

std::string Candidate::reason() const {
    if (!reason_.empty()) {
        return reason_;
    }
    return obstacle() != nullptr ? obstacle() : "it has not run often enough yet";
}

bool Candidate::warm_up(void* call) noexcept {
    if (warm_calls_++ == 0 && obstacle() != nullptr) {
        gate_.set_route(Gate::Route::interpreted, nullptr);
        return false;
    }
    if (is_waiting_) {
        if (warm_calls_ % calls_between_asking == 0 && has_time()) {
            compile();
        }
        return false;
    }
    lua_State* L = compiler_->thread;
    if ((!is_eager() && warm_calls_ <= calls_before_observing) || (L->hookmask & ~uthunk_observer_bit) != 0) {
        return false;
    }
    std::shared_ptr<Feedback> feedback;
    std::optional<Observer> observer;
    try {
        prepare_feedback();
        feedback = feedback_;
        observer.emplace(*compiler_, feedback);
    } catch (const std::bad_alloc&) {
        return false;
    }
    root_->interpret(call);
    observer.reset();
    // The call may have changed anything, such as the mode.
    if (feedback == feedback_ && !unit_ && reason_.empty() && obstacle() == nullptr &&
        (is_eager() || warm_calls_ >= calls_before_observing + observed_calls)) {
        is_waiting_ = !has_time();
        if (!is_waiting_) {
            compile();
        }
    }
    return true;
}

bool Candidate::warm_up_frame(lua_State* L) {
    if (obstacle() != nullptr) {
        gate_.set_route(Gate::Route::interpreted, nullptr);
    } else if (warm_calls_ < (is_eager() ? 1 : observed_frames)) {
        prepare_feedback();
        ++warm_calls_;
        Observer::follow(*compiler_, feedback_, L, {{.context = &feedback_->root()}});
    } else if (has_time()) {
        compile();
    } else {
        return false;
    }
    return true;
}

std::unique_ptr<Unit> Candidate::build(std::string& reason, std::string* ir, std::string* listing) {
    // Inlining less is the one way to get smaller.
    for (int depth = Feedback::deepest_call; depth >= 0;) {
        try {
            auto unit =
                std::make_unique<Unit>(Unit{*compiler_, this, root_, feedback_, feedback_->version, depth});
            unit->has_c_frame = root_ != nullptr && root_->has_c_frame();
            Translator translator(*unit, closure_);
            translator.run();
            if (unit->feedback_version != feedback_->version) {
                continue; // it has found a function that it should not have inlined
            }
            Graph& graph = translator.graph;
            if (graph_filter != nullptr) {
                graph_filter(graph);
            }
            optimise(graph);
            Assembly assembly = Lowering(graph, *unit, listing != nullptr).run(gate_.name());
            unit->code_size = assembly.bytes.size();
            unit->footprint = footprint_of(*unit, graph);
            if (ir != nullptr && listing != nullptr) {
                *ir = print(graph);
                *listing = jit::listing(assembly);
            } else if (unit->footprint > code_room() + (unit_ ? unit_->footprint : 0)) {
                reason = fmt::format("compiled code has reached its cap of {} MB", most_code_bytes >> 20);
                return nullptr;
            } else if (unit->code = Code(std::move(assembly)); !unit->code) {
                reason = "the system gives no executable memory";
                return nullptr;
            }
            unit->is_linked = graph.is_linked;
            unit->must_end = graph.must_end;
            unit->frame_bytes = graph.frame_bytes;
            unit->exits = std::move(graph.exits);
            unit->snapshots = std::move(graph.snapshots);
            return unit;
        } catch (const TooLarge&) {
            reason = "it is too large";
            depth = depth > 3 ? 3 : depth - 3;
        } catch (const std::bad_alloc&) {
            reason = "there was not enough memory to compile it";
            return nullptr;
        } catch (const Error& error) {
            reason = error.what();
            base::log(base::Level::error, fmt::format("{} could not be compiled: {}", gate_.name(), reason));
            return nullptr;
        }
    }
    return nullptr;
}

void Candidate::compile() {
    if (++compilations_ > most_compilations) {
        return give_up("it is unstable: what its code rests on keeps changing");
    }
    const Clock::time_point start = Clock::now();
    compiler_->free_retired();
    compiler_->note_new_objects();
    std::string reason;
    std::unique_ptr<Unit> unit = build(reason);
    charge_time_since(start, paid_until(root_ != nullptr));
    if (!unit && unit_) {
        compilations_ = most_compilations; // the code that it has is better than none
    } else if (!unit) {
        give_up(reason);
    } else if (unit->gain <= 0 && !is_eager()) {
        unit->code = {};
        give_up("it would be no quicker, since it leaves too much to Lua", std::move(unit));
    } else {
        drop_code();
        unit_ = std::move(unit);
        code_room() -= unit_->footprint;
        exits_taken_ = 0;
        judged_at_ = start;
        calls_at_compilation_ = calls_before_ = calls();
        gate_.set_route(Gate::Route::compiled, unit_->code.entry<const void*>());
    }
}

bool Candidate::would_learn_from(const Exit& exit) const {
    // What follows an exit from a frame may be a long loop, so that is observed more seldom.
    const bool is_due = entry_pc_ ? exit.count < observed_frames || std::has_single_bit(exit.count)
                                  : exit.count < observed_exits || exit.count % few_exits == few_exits - 1;
    return exit.kind <= Exit::Kind::unseen && compilations_ < most_compilations &&
           (compiler_->thread->hookmask & ~uthunk_observer_bit) == 0 && is_due;
}

bool Candidate::has_time() const {
    return is_eager() || Clock::now() >= paid_until(root_ != nullptr) - time_credit;
}

bool Candidate::gets_time() {
    const bool is_allowed = has_time();
    was_refused_time_ = was_refused_time_ || !is_allowed;
    return is_allowed;
}

bool Candidate::should_compile_again(Exit& exit) {
    if (exit.kind == Exit::Kind::unsupported || compilations_ >= most_compilations) {
        return false;
    }
    // It waits longer each time, so that one compilation takes in more.
    if (feedback_->version != unit_->feedback_version) {
        return exit.count >= (is_eager() ? 1 : 4U << std::min(compilations_ / 3, 8U)) && gets_time();
    }
    Site& site = site_of(*unit_, exit);
    const std::uint32_t patience =
        (site.fruitless_compilations == 0 ? few_exits : many_exits) / (is_eager() ? 16 : 1);
    const bool is_frequent = exit.count * std::uint64_t{8} >= calls() - calls_at_compilation_;
    if (exit.count < patience || site.fruitless_compilations == Site::most_fruitless ||
        (site.fruitless_compilations > 0 && !is_frequent) || !gets_time()) {
        return false;
    }
    ++site.fruitless_compilations;
    return true;
}

bool Candidate::is_slowed_by_exits(const Exit& exit) {
    const std::uint32_t exits = std::exchange(exits_taken_, 0);
    if (entry_pc_) {
        const Clock::time_point now = Clock::now();
        return now - std::exchange(judged_at_, now) < exits * least_time_between_exits;
    }
    const std::uint64_t calls_since = calls() - std::exchange(calls_before_, calls());
    const double share = exits / static_cast<double>(std::max<std::uint64_t>(calls_since, 1));
    // The gain has allowed for the exits that were certain, and for no others.
    return exit.kind != Exit::Kind::unsupported && share * cost_of_leaving > (1 - share) * unit_->gain;
}

void Candidate::note_exit(Exit& exit) noexcept {
    if (exit.kind == Exit::Kind::interrupt || obstacle() != nullptr) {
        return;
    }
    if (should_compile_again(exit)) {
        return compile();
    }
    if (++exits_taken_ < 2 * many_exits) {
        return;
    }
    // Code that is only waiting for its turn to be compiled again says nothing about the function.
    const bool may_be_waiting = std::exchange(was_refused_time_, false);
    if (is_slowed_by_exits(exit) && !is_eager() && !may_be_waiting) {
        const Frame& frame = unit_->snapshots[exit.snapshot].frames.back();
        give_up(fmt::format("it is unstable: at line {}, {}",
                            luaG_getfuncline(frame.context->function, frame.pc), exit.cause));
    }
}

} // namespace uthunk::jit::compiler
