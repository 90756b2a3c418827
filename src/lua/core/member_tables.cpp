#include "lua/core/member_tables.hpp"

namespace uthunk::lua {
namespace {

MemberTable& table_for(State& state, const engine::Handle& type) {
    MemberTable& table = state.members->tables[type.serial];
    table.type = type;
    return table;
}

} // namespace

bool sweep_members(State& state) {
    return 0 != std::erase_if(state.members->tables, [&](const auto& entry) {
               const MemberTable& table = entry.second;
               // A struct that Lua owns outlives its type.
               if (table.structure != nullptr || engine::exists(table.type)) {
                   return false;
               }
               for (auto& [name, by_class] : state.members->absences) {
                   by_class.erase(entry.first);
               }
               for (const auto& [name, member] : table.by_lower_case_name) {
                   release_anchor(state.main_thread(), member.function_anchor);
               }
               return true;
           });
}

MemberTable& members_of(State& state, engine::Class type) {
    return table_for(state, type.handle());
}

MemberTable& members_of(State& state, const plan::Struct& type) {
    MemberTable& table = table_for(state, type.handle);
    table.structure = &type;
    return table;
}

MemberTable& members_of(State& state, const std::shared_ptr<const plan::Function>& function) {
    MemberTable& table = table_for(state, function->handle);
    table.function = function;
    return table;
}

const plan::Function& function_of_proxy(const jit::ViewRef& proxy) {
    return *table_of(proxy.members).function;
}

} // namespace uthunk::lua
