// Tells the compiler which C functions are the engine's.

#include "lua/calls/compiled/engine_host.hpp"

#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/calls/compiled/hook_root.hpp"
#include "lua/calls/functions.hpp"
#include "lua/values/geometry.hpp"
#include "lua/values/tables.hpp"
#include "lua/values/views.hpp"
#include "plan/mode.hpp"

#include <map>

namespace uthunk::lua {
namespace {

constexpr std::uintptr_t array_shape = 1;
constexpr std::uintptr_t moving_shape = 2;

class EngineHost final : public ir::Host {
public:
    explicit EngineHost(lua_State* L) : state_(State::of(L)) {
        push_anchored(L, state_.container_metatable);
        for (auto [name, function] : {std::pair{"__index", &index_array_},
                                      {"__newindex", &assign_element_},
                                      {"__len", &measure_array_}}) {
            lua_getfield(L, -1, name);
            *function = lua_tocfunction(L, -1);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }

    const void* shape_of(const Udata& userdata) override {
        const char* payload = reinterpret_cast<const char*>(&userdata) + udatamemoffset(userdata.nuvalue);
        if (userdata.metatable == state_.world.object_metatable && userdata.nuvalue == jit::link::in_object) {
            // The table of a class that has been freed may be gone.
            const auto& object = *reinterpret_cast<const jit::ObjectRef*>(payload);
            return engine::exists(object.handle) ? &table_of(object.members) : nullptr;
        }
        const auto& view = *reinterpret_cast<const View*>(payload);
        const bool is_struct = userdata.metatable == state_.world.view_metatable;
        if (!is_private(userdata.metatable) || userdata.nuvalue != jit::link::in_view || !is_readable(view)) {
            return nullptr;
        }
        if (is_struct) {
            return ReferenceShape{.members = &table_of(view.members), .moves = view.moves}.word();
        }
        const plan::Type& type = *view.value_type;
        return type.kind == plan::Kind::array ? ReferenceShape{.element = lasting(*type.element)}.word()
                                              : nullptr;
    }

    [[nodiscard]] bool is_private(const Table* metatable) const override {
        return metatable == state_.world.object_metatable || metatable == state_.world.view_metatable ||
               metatable == state_.container_metatable_address;
    }

    bool translate(ir::Translator& translator, ir::Call& call) override {
        EngineIr engine(translator);
        const Members& members = *state_.members;
        for (std::size_t index = 0; index < members.dispatchers.size(); ++index) {
            if (call.code == members.dispatchers.at(index).entry<lua_CFunction>()) {
                const jit::Subject subject = index < 2 ? jit::Subject::object : jit::Subject::view;
                return index % 2 == 0 ? engine.index(call, subject) : engine.assign(call, subject);
            }
        }
        if (call.code == index_array_ || call.code == assign_element_ || call.code == measure_array_) {
            return call.code == index_array_      ? engine.index_array(call)
                   : call.code == assign_element_ ? engine.assign_element(call)
                                                  : engine.measure_array(call);
        }
        if (call.code == operators_of) {
            return engine.find_operators(call);
        }
        if (const auto [codec, is_newindex] = find_codec_metamethod(state_, call.identity);
            codec != nullptr) {
            return !is_newindex && engine.index_copy(call, *codec);
        }
        if (const auto [function, record] = function_on_thunk(state_, call.identity); function != nullptr) {
            return engine.call_function(call, *function, *record);
        }
        for (const auto& [name, method] : members.methods) {
            if (method.constant.payload == call.identity) {
                return engine.call_method(call, name);
            }
        }
        return false;
    }

    ir::Value settle(ir::Translator& translator, ir::Value value) override {
        return EngineIr(translator).settle(value);
    }

    [[nodiscard]] const char* obstacle() const override {
        return mode_obstacle(state_, plan::default_mode());
    }

private:
    // The types of a reference last only as long as what it lies in.
    static bool is_readable(const View& view) {
        const View* outermost = &view;
        while (outermost->moves) {
            outermost = outermost->parent;
        }
        return is_current(*outermost);
    }

    // A type with the same layout that lasts as long as the state, for the kinds that code can work with.
    const plan::Type* lasting(const plan::Type& type) {
        if (!plan::is_scalar(type.kind) && type.kind != plan::Kind::structure) {
            return nullptr;
        }
        const auto [entry, is_new] =
            element_types_.try_emplace({static_cast<int>(type.kind), type.size, type.structure}, type);
        if (is_new) {
            entry->second.object_class = entry->second.base_class = {};
            entry->second.property = nullptr;
        }
        return &entry->second;
    }

    State& state_;
    lua_CFunction index_array_ = nullptr;
    lua_CFunction assign_element_ = nullptr;
    lua_CFunction measure_array_ = nullptr;
    std::map<std::tuple<int, std::uint32_t, const plan::Struct*>, plan::Type> element_types_;
};

} // namespace

ReferenceShape ReferenceShape::from(const void* word) {
    const auto bits = reinterpret_cast<std::uintptr_t>(word);
    const std::uintptr_t pointer = bits & ~(array_shape | moving_shape);
    return (bits & array_shape) != 0
               ? ReferenceShape{.element = reinterpret_cast<const plan::Type*>(pointer)}
               : ReferenceShape{.members = reinterpret_cast<const MemberTable*>(pointer),
                                .moves = bits != pointer};
}

const void* ReferenceShape::word() const {
    return reinterpret_cast<const void*>(
        element != nullptr ? reinterpret_cast<std::uintptr_t>(element) | array_shape
                           : reinterpret_cast<std::uintptr_t>(members) | (moves ? moving_shape : 0));
}

EngineIr::EngineIr(ir::Translator& translator)
    : t(translator), state_(State::of(translator.thread())), layout_(engine::layout()) {}

void open_compiler(lua_State* L) {
    State& state = State::of(L);
    state.compiler = std::make_shared<ir::Compiler>(L, state.world.abi, trace_error);
    state.compiler->owner = state.name;
    state.compiler->add_host(std::make_unique<EngineHost>(L));
}

void forget_compiled_code(const State& state) {
    state.compiler->forget_all();
}

void free_unused_code(const State& state) {
    state.compiler->free_retired();
}

} // namespace uthunk::lua
