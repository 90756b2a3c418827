#include "jit/compiler/ir/values.hpp"

namespace uthunk::jit::compiler {
namespace {

class Compaction {
public:
    explicit Compaction(LuaStack& stack) : stack_(stack), numbers_(stack.unmade.size(), Value::real) {}

    void renumber(Value& value) {
        value = stack_.current(value);
        if (value.unmade == Value::real) {
            return;
        }
        const auto old = static_cast<std::size_t>(value.unmade);
        if (numbers_[old] == Value::real) {
            Unmade& object = stack_.unmade[old];
            for (Unmade::Field& field : object.fields) {
                renumber(field.value);
            }
            renumber(object.metatable);
            numbers_[old] = static_cast<int>(kept.size());
            kept.push_back(std::move(object));
        }
        value.unmade = numbers_[old];
    }

    std::vector<Unmade> kept;

private:
    LuaStack& stack_;
    std::vector<int> numbers_;
};

} // namespace

Value LuaStack::current(Value value) const {
    if (value.unmade == Value::real || unmade[static_cast<std::size_t>(value.unmade)].made.types.empty()) {
        return value;
    }
    Value made = unmade[static_cast<std::size_t>(value.unmade)].made;
    made.seen = value.seen;
    return made;
}

void LuaStack::compact() {
    if (unmade.empty()) {
        return;
    }
    Compaction compaction(*this);
    for (Value& value : slots) {
        compaction.renumber(value);
    }
    unmade = std::move(compaction.kept);
}

} // namespace uthunk::jit::compiler
