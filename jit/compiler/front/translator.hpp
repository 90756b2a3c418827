#pragma once

// Turns bytecode into IR by following each path through it with what is known of the values there.
//
// A call of a Lua function is followed too, so it leaves no trace but its frame in the snapshots. Paths that
// reach the same instruction with alike values merge. Others go on apart, which keeps types exact and tables
// unmade.

#include "jit/compiler/host.hpp"
#include "jit/compiler/ir/builder.hpp"

#include <map>

namespace uthunk::jit::compiler {

// What is known of whether a table has a key, before it is looked up.
struct Lookup {
    bool may_be_present = true;
    bool may_be_absent = true;
    NodeHint node;
    Types results; // those to expect, or none
};

class Translator : public Builder {
public:
    // Code that runs in a frame has no closure of its own.
    Translator(Unit& unit, const LClosure* closure);

    // Throws TooLarge.
    void run();

    [[nodiscard]] Compiler& compiler() const { return unit_.compiler; }
    // The main one, which serves for whatever needs no particular stack.
    [[nodiscard]] lua_State* thread() const;
    // Keeps something for as long as the code.
    template <class T>
    const T* attach(T value) {
        return static_cast<const T*>(
            unit_.attachments.emplace_back(std::make_shared<T>(std::move(value))).get());
    }
    // Tells how many nanoseconds the current instruction saves against the interpreter.
    void weigh(int nanoseconds);

    // Values. Those that need a branch or a guard say so.

    Value value_of(Type type, Ref payload = Ref::none);
    Value constant(const TValue& value);
    Value boolean(Condition condition);
    Condition has_type(Value value, Type type);
    Condition is_truthy(Value value);
    // Branches over the types that it has had.
    Value typed(Value value);
    // Guards.
    Value expect(Value value, Type type);
    Ref expect_number(Value value);
    Ref expect_integer(Value value); // takes a whole float too
    // Takes typed numbers, and may guard.
    Condition is_less(Value left, Value right, bool or_equal = false);
    // None for two long strings. Takes typed values, and may guard.
    std::optional<Condition> is_raw_equal(Value left, Value right);
    // Guards that it fits an integer.
    Ref round_down(Ref number);
    // The bits of its payload.
    Ref boxed(Value value);
    // Writes it as a TValue, and makes it first.
    void write_value(Ref base, std::int64_t offset, Value value);
    Value read_value(Ref base, std::int64_t offset, Memory memory, Types types = Types::all());
    // Branches over what `actual` has been. None on the path on which it is something else.
    std::optional<const void*> choose(Ref actual, const Choices* choices, Type type, bool is_object,
                                      const char* cause);
    // Takes a typed string that is real.
    Ref string_length(Value text);
    // Branches. Null unless it is one of a few short strings.
    const TString* known_string(Value value);

    // Unmade values.

    const Recipe* add_recipe(Recipe recipe);
    Value add_unmade(const Recipe* recipe, std::initializer_list<Value> operands);
    Value add_unmade(Unmade object);
    // Null for a real value. It brings `value` up to date, and the pointer lasts until the next is added.
    Unmade* unmade(Value& value);
    // Guards that there was memory for it.
    Value make(Value value);
    // The unmade values that the script will still have once the current instruction has read its operands.
    std::vector<Value> surviving_unmade();
    // Has the value stand for another wherever the script has it.
    void replace_unmade(Value value, Unmade replacement);

    // Tables. Each may branch and guard.

    // None if it cannot be told, and null for no metatable. Takes a typed value.
    std::optional<const Table*> metatable_of(Value value);
    // A constant, which may be nil.
    Value constant_field(const Table* table, const TString* key);
    std::optional<Value> metamethod(Value value, TMS event);
    // None for a key that only Lua can look up.
    std::optional<Value> raw_get(Value table, Value key, const Lookup& lookup = {});
    bool raw_set(Value table, Value key, Value value);
    Ref raw_length(Value table);
    // Takes a key that the table is known to have.
    void erase_element(Value table, Value key);
    void append_element(Value table, Value value);
    // None if that takes a call which is no intrinsic's.
    std::optional<Value> index_without_call(Value object, Value key);
    bool set_metatable(Value table, Value metatable);
    // None if it has no such value.
    std::optional<Value> user_value(Value userdata, int number);
    // Guards that a value with that metatable needs no finalizer.
    void guard_no_finalizer(Value metatable);

    // The code has allocated without giving the collector its turn.
    void note_allocation();

    // Makes what cannot stay unmade during a call by name. These are its last guards.
    void make_for_host_call();
    // For a call that is written out, after that. The routine may do anything, such as run Lua.
    void call_host(Routine routine, bool keeps_arguments_alive = false);
    // After such a call. Unless the condition holds, the interpreter calls `raise` in the callee's place.
    void guard_after_call(Condition condition, lua_CFunction raise, const char* cause);
    // The number of results that the current call has had.
    [[nodiscard]] int expected_results() const { return site().result_count; }

private:
    struct LoopVersion;
    struct Outline;
    struct Resolution;
    using Position = std::vector<int>;

    // values.cpp
    Value narrowed(Value value, Type type);

    // paths.cpp
    [[nodiscard]] Position position() const;
    void enqueue();
    void advance();
    bool prepare_instruction();
    void merge(std::vector<Path>& paths);
    void merge_group(std::vector<Path*>& group);
    void make_all(bool (*is_wanted)(const Unmade&));
    void poll(bool after_call);

    // loops.cpp
    void let_collector_run();
    bool enter_loop(const Loop& loop);
    bool jump_back(const Loop& loop, const LoopVersion& version, std::size_t earlier_versions);
    bool keep_invariants(const LoopVersion& version);
    void begin_loop_version(const Loop& loop, std::size_t earlier_versions, bool keeps_facts);
    void pass_to_loop(const Value& value, Types carried);
    void leave_loops();

    // real_frame.cpp
    // Whether the innermost frame is one that the interpreter has made.
    [[nodiscard]] bool is_in_real_frame() const { return unit_.is_framed() && path.lua.frames.size() == 1; }
    [[nodiscard]] int real_frame_end() const {
        return frame_end_of(*path.lua.frames.front().context->function);
    }
    Ref running_thread();
    Ref stack_address(int slot = 0);
    void enter_real_frame();
    Value read_stack_slot(int slot, Types expected);
    void store_captured(bool may_make);
    void guard_stack_room(int slots);
    void store_slots();
    void store_position(bool has_begun);
    void step_in_frame(int count);
    void collect_in_real_frame();
    void hand_over();
    bool close_real_frame(int level);
    void return_from_real_frame(std::vector<Value> results);
    void load_real_extra_arguments(Decoded it);

    // instructions.cpp
    [[nodiscard]] Frame& frame() { return path.lua.frames.back(); }
    [[nodiscard]] const Frame& frame() const { return path.lua.frames.back(); }
    [[nodiscard]] const Proto& function() const { return *frame().context->function; }
    [[nodiscard]] Site& site() const { return frame().context->sites[static_cast<std::size_t>(frame().pc)]; }
    [[nodiscard]] Decoded instruction(int ahead = 0) const {
        return Decoded(function().code[frame().pc + ahead]);
    }
    [[nodiscard]] bool is_left_to_lua() const;
    Value operand(int register_number);
    Value constant_at(int index) { return constant(function().k[index]); }
    Value stored_operand(Decoded it) { return it.k ? constant_at(it.c) : operand(it.c); }
    std::vector<Value> operands(int first, int count);
    void set_slot(int slot, Value value);
    void set_register(int register_number, Value value) { set_slot(frame().base() + register_number, value); }
    void go_to(int pc);
    void go_on(int distance = 1) { go_to(frame().pc + distance); }
    void go_either_way(Condition condition, int if_true, int if_false);
    void jump_if(Condition condition);
    void translate();
    void load_constant(Decoded it);
    void test_and_set(Decoded it);
    void step(Exit::Kind kind = Exit::Kind::step);

    // numbers.cpp
    void arithmetic(Decoded it);
    Ref integer_arithmetic(int operation, Ref left, Ref right);
    Ref float_arithmetic(int operation, Ref left, Ref right);
    Ref shift_left(Ref bits, Ref count);
    void call_operator();
    void call_binary_metamethod(TMS event, Value left, Value right);
    Ref exact_float(Value number);
    void negate(Decoded it);
    void compare(Decoded it);
    bool compares_as_cdata(Value left, Value right);
    void compare_for_equality(Value left, Value right);
    void prepare_numeric_loop(Decoded it);
    void continue_numeric_loop(Decoded it);

    // tables.cpp
    Value table_key(Value key);
    std::optional<Cell> find_cell(Value table, Value key, const Lookup& lookup, bool& is_guessed);
    [[nodiscard]] const Cell* known_cell(const Cell& cell) const;
    Value read_cell(const Cell& cell, const Lookup& lookup, bool is_guessed);
    void remember_cell(Cell cell, Value value);
    // A cell without a holder lies in Lua's stack.
    void write_cell(const Cell& cell, Value value, Ref holder, Op barrier);
    static Cell variable_cell(Ref base, std::int32_t offset);
    Value read_variable(const Cell& cell, Types expected);
    static bool may_be_same(const Cell& known, const Cell& written);
    Cell upvalue_cell(int index, Ref& upvalue);
    Value read_indexed_upvalue(int index);
    Value read_upvalue(int index, Types expected);
    void write_upvalue(Decoded it);
    [[nodiscard]] Lookup site_lookup() const;
    [[nodiscard]] Lookup lookup_in(Value table, Value key) const;
    bool replace(Value table, Value key, Value value, const Lookup& lookup);
    Value metamethod_in(const Table* metatable, TMS event);
    std::optional<Value> any_index_table(Value table);
    Resolution resolve_index(Value object, Value key, Lookup lookup);
    void index(Value object, Value key);
    void assign(Value object, Value key, Value value);
    void insert(Value table, Value key, Value value);
    void length(Decoded it);

    // unmade.cpp
    void new_table(Decoded it);
    void set_list(Decoded it);
    std::optional<Value> constant_key(Value key);
    bool set_unmade_field(Value table, Value key, Value value);
    bool reaches(Value from, int target);
    static Unmade::Field* find_field(Unmade& table, const Value& key);
    std::vector<Value> unmade_in_reach(std::size_t slots, const Registers& kept);
    Value make_table(const Unmade& object);
    Value make_by_recipe(const Unmade& object);
    void make_for_call(std::size_t slots);

    // calls.cpp
    struct Landing;
    [[nodiscard]] Landing landing() const;
    void invoke(Value callee, std::vector<Value> arguments);
    void invoke_lua(Value callee, const std::vector<Value>& arguments, std::optional<Value> forwarder);
    void call_without_inlining();
    bool run_intrinsic(Value callee, Call& call);
    void push_frame(Context& context, const Landing& landing, Value callee,
                    const std::vector<Value>& arguments);
    void enter_root(Value function, const std::vector<Value>& arguments);
    void pass_receiver();
    void deliver(const std::vector<Value>& results);
    void place_results(int first, int wanted, const std::vector<Value>& results);
    void return_values(std::vector<Value> results);
    void load_extra_arguments(Decoded it);
    void mark_to_close(Decoded it);
    bool close_next(int level);

    const LClosure* closure_;
    Ref call_ = Ref::none;
    std::map<Position, std::vector<Path>> waiting_;
    std::vector<std::shared_ptr<LoopVersion>> loop_versions_;
    std::vector<Cell> written_cells_;                    // each with the types that it had before
    std::map<const Site*, std::pair<int, int>> weights_; // the most that it saves, and costs
};

} // namespace uthunk::jit::compiler
