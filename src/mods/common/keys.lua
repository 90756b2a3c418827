-- Keys, by their virtual-key codes on Windows. A chord is such a code with a bit for each modifier, and
-- above those the code of one more key that is held.

local native = require("native")

local keys = {
    ---@type table<string, integer> as UE4SS names them
    codes = {},
    ---@type table<integer, string> as the engine names them
    engine_names = {},
    ---@type table<integer, integer> the chord's bit for Shift, Control and Alt
    modifier_bits = { [0x10] = 0x100, [0x11] = 0x200, [0x12] = 0x400 },
    HELD_SHIFT = 16,
}

local DIGITS = "ZERO:Zero ONE:One TWO:Two THREE:Three FOUR:Four FIVE:Five SIX:Six SEVEN:Seven EIGHT:Eight NINE:Nine"
-- Runs of consecutive codes. After a colon comes the engine's name, for the layout of the United States.
local RUNS = {
    [0x01] = "LEFT_MOUSE_BUTTON:LeftMouseButton RIGHT_MOUSE_BUTTON:RightMouseButton CANCEL "
        .. "MIDDLE_MOUSE_BUTTON:MiddleMouseButton XBUTTON_ONE:ThumbMouseButton XBUTTON_TWO:ThumbMouseButton2",
    [0x08] = "BACKSPACE:BackSpace TAB:Tab",
    [0x0C] = "CLEAR RETURN:Enter",
    [0x13] = "PAUSE:Pause CAPS_LOCK:CapsLock IME_KANA IME_ON IME_JUNJA IME_FINAL IME_HANJA IME_OFF ESCAPE:Escape "
        .. "IME_CONVERT IME_NONCONVERT IME_ACCEPT IME_MODECHANGE SPACE:SpaceBar PAGE_UP:PageUp PAGE_DOWN:PageDown "
        .. "END:End HOME:Home LEFT_ARROW:Left UP_ARROW:Up RIGHT_ARROW:Right DOWN_ARROW:Down SELECT PRINT EXECUTE "
        .. "PRINT_SCREEN INS:Insert DEL:Delete HELP " .. DIGITS,
    [0x41] = ("ABCDEFGHIJKLMNOPQRSTUVWXYZ"):gsub(".", "%0:%0 ") .. "LEFT_WIN RIGHT_WIN APPS",
    [0x5F] = "SLEEP " .. DIGITS:gsub("(%u+):", "NUM_%1:NumPad")
        .. " MULTIPLY:Multiply ADD:Add SEPARATOR SUBTRACT:Subtract DECIMAL:Decimal DIVIDE:Divide",
    [0x90] = "NUM_LOCK:NumLock SCROLL_LOCK:ScrollLock",
    [0xA6] = "BROWSER_BACK BROWSER_FORWARD BROWSER_REFRESH BROWSER_STOP BROWSER_SEARCH BROWSER_FAVORITES BROWSER_HOME "
        .. "VOLUME_MUTE VOLUME_DOWN VOLUME_UP MEDIA_NEXT_TRACK MEDIA_PREV_TRACK MEDIA_STOP MEDIA_PLAY_PAUSE "
        .. "LAUNCH_MAIL LAUNCH_MEDIA_SELECT LAUNCH_APP1 LAUNCH_APP2",
    [0xBA] = "OEM_ONE:Semicolon OEM_PLUS:Equals OEM_COMMA:Comma OEM_MINUS:Hyphen OEM_PERIOD:Period OEM_TWO:Slash "
        .. "OEM_THREE:Tilde",
    [0xDB] = "OEM_FOUR:LeftBracket OEM_FIVE:Backslash OEM_SIX:RightBracket OEM_SEVEN:Apostrophe OEM_EIGHT",
    [0xE2] = "OEM_102", [0xE5] = "IME_PROCESS", [0xE7] = "PACKET",
    [0xF6] = "ATTN CRSEL EXSEL EREOF PLAY ZOOM",
    [0xFD] = "PA1 OEM_CLEAR",
}

for first, run in pairs(RUNS) do
    local code = first
    for name, engine_name in run:gmatch("([%w_]+):?(%w*)") do
        keys.codes[name], keys.engine_names[code], code = code, engine_name ~= "" and engine_name or nil, code + 1
    end
end
for number = 1, 24 do
    keys.codes["F" .. number], keys.engine_names[0x6F + number] = 0x6F + number, number <= 12 and "F" .. number or nil
end
keys.codes.IME_HANGUL, keys.codes.IME_HANGUEL, keys.codes.IME_KANJI = 0x15, 0x15, 0x19

-- Windows leaves the wheel's two codes unassigned, and reports none of the gamepad's.
local WHEEL_UP, WHEEL_DOWN, FIRST_OF_GAMEPAD = 0x97, 0x98, 0xC3
local GAMEPAD = [[FaceButton_Bottom FaceButton_Right FaceButton_Left FaceButton_Top RightShoulder LeftShoulder
    LeftTrigger RightTrigger DPad_Up DPad_Down DPad_Left DPad_Right Special_Right Special_Left LeftThumbstick
    RightThumbstick LeftStick_Up LeftStick_Down LeftStick_Right LeftStick_Left RightStick_Up RightStick_Down
    RightStick_Right RightStick_Left]]

keys.engine_names[WHEEL_UP], keys.engine_names[WHEEL_DOWN] = "MouseScrollUp", "MouseScrollDown"
local after_gamepad = FIRST_OF_GAMEPAD
for name in GAMEPAD:gmatch("%S+") do
    keys.engine_names[after_gamepad], after_gamepad = "Gamepad_" .. name, after_gamepad + 1
end

---@param code integer
---@return boolean
function keys.is_wheel(code)
    return code == WHEEL_UP or code == WHEEL_DOWN
end

---@param code integer
---@return boolean
function keys.is_gamepad(code)
    return code >= FIRST_OF_GAMEPAD and code < after_gamepad
end

local MODIFIERS = { SHIFT = 0x100, CTRL = 0x200, CONTROL = 0x200, ALT = 0x400 }

---@param name string in upper case
---@return integer?
local function code_of(name)
    for code, engine_name in pairs(keys.engine_names) do
        if engine_name:upper() == name then
            return code
        end
    end
    return keys.codes[name] or name:find("^%d$") and name:byte() or nil
end

---@param name string
---@return string
local function suggest(name)
    local names = {}
    for _, engine_name in pairs(keys.engine_names) do
        names[#names + 1] = engine_name
    end
    return native.suggest(name, names)
end

---@param text any such as "Ctrl+Shift+F5"
---@return integer chord
function keys.parse(text)
    if type(text) ~= "string" then
        error("key name expected, got " .. type(text), 3)
    end
    local modifiers, name = text:upper():gsub("%s", ""):match("^(.-)([^+]*)$")
    local chord = code_of(name) or error(("unknown key in '%s'%s"):format(text, suggest(name)), 3)
    for modifier in modifiers:gmatch("(.-)%+") do
        local held = code_of(modifier) or 0
        chord = chord | (MODIFIERS[modifier]
            or keys.is_gamepad(held) and chord >> keys.HELD_SHIFT == 0 and held << keys.HELD_SHIFT
            or error(("unknown modifier in '%s' (use Ctrl, Shift, Alt or one gamepad button)"):format(text), 3))
    end
    return chord
end

return keys
