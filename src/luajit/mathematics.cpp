// The functions that Lua 5.3 took out of `math`.

#include "luajit/parts.hpp"

#include <algorithm>
#include <cmath>

namespace uthunk::luajit {
namespace {

template <double (*function)(double)>
int of_one_number(lua_State* L) {
    lua_pushnumber(L, function(luaL_checknumber(L, 1)));
    return 1;
}

template <double (*function)(double, double)>
int of_two_numbers(lua_State* L) {
    lua_pushnumber(L, function(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
    return 1;
}

// Beyond this exponent any float has become zero or infinite.
constexpr double widest_scaling = 4096;

double scale(double fraction, double exponent) {
    return std::isnan(exponent)
               ? exponent
               : std::ldexp(fraction,
                            static_cast<int>(std::clamp(exponent, -widest_scaling, widest_scaling)));
}

int split(lua_State* L) {
    int exponent = 0;
    lua_pushnumber(L, std::frexp(luaL_checknumber(L, 1), &exponent));
    lua_pushinteger(L, exponent);
    return 2;
}

} // namespace

void add_mathematics(lua_State* L) {
    constexpr luaL_Reg functions[] = {
        {"atan2", of_two_numbers<::atan2>}, {"cosh", of_one_number<::cosh>},   {"frexp", split},
        {"ldexp", of_two_numbers<scale>},   {"log10", of_one_number<::log10>}, {"pow", of_two_numbers<::pow>},
        {"sinh", of_one_number<::sinh>},    {"tanh", of_one_number<::tanh>},   {}};
    lua_getglobal(L, LUA_MATHLIBNAME);
    luaL_setfuncs(L, functions, 0);
    lua_pop(L, 1);
}

} // namespace uthunk::luajit
