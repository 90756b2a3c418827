-- Six programs in the styles that mods and libraries have. Each gives a checksum, so no Lua can leave work out.

local programs = {}

local function random_source(state)
    return function(count)
        state = (state * 1103 + 12345) % 65536
        return state % count + 1
    end
end

function programs.numeric()
    local inside = 0
    for row = 0, 39 do
        for column = 0, 59 do
            local cx, cy, x, y, round = column / 20 - 2, row / 20 - 1, 0.0, 0.0, 0
            while round < 30 and x * x + y * y <= 4 do
                x, y, round = x * x - y * y + cx, 2 * x * y + cy, round + 1
            end
            inside = inside + round
        end
    end
    local area = 0.0
    for step = 1, 5000 do
        area = area + math.sqrt(1 - (step / 5000) ^ 2)
    end
    return inside + math.floor(area)
end

function programs.tables()
    local is_composite, primes = {}, {}
    for number = 1, 5000 do
        is_composite[number] = false
    end
    for number = 2, 5000 do
        if not is_composite[number] then
            primes[#primes + 1] = number
            for multiple = number * number, 5000, number do
                is_composite[multiple] = true
            end
        end
    end
    local grid = {}
    for row = 1, 24 do
        grid[row] = {}
        for column = 1, 24 do
            grid[row][column] = primes[row + column]
        end
    end
    local trace, by_remainder = 0, {}
    for row = 1, 24 do
        for column = 1, 24 do
            local sum = 0
            for inner = 1, 24 do
                sum = sum + grid[row][inner] * grid[inner][column]
            end
            by_remainder[sum % 97] = (by_remainder[sum % 97] or 0) + 1
        end
    end
    for remainder, count in pairs(by_remainder) do
        trace = trace + remainder * count
    end
    return trace + #primes
end

function programs.strings()
    local lines = {}
    for number = 1, 150 do
        lines[#lines + 1] = ("drone_%d"):format(number % 40) .. " = " .. number * 7 .. ";"
    end
    local text, hash, digits = table.concat(lines, "\n"), 0, 0
    for index = 1, #text do
        hash = (hash * 31 + text:byte(index)) % 1000003
        local character = text:sub(index, index)
        if character >= "0" and character <= "9" then
            digits = digits + 1
        end
    end
    local totals = {}
    for name, value in text:gmatch("(%S+) = (%d+)") do
        totals[name:upper()] = (totals[name:upper()] or 0) + tonumber(value)
    end
    return hash + digits + totals.DRONE_7
end

local Vector = {}
Vector.__index = Vector

local function vector(x, y)
    return setmetatable({ x = x, y = y }, Vector)
end

function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__mul(a, factor) return vector(a.x * factor, a.y * factor) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local Body = {}
Body.__index = Body

function Body.new(class, number)
    return setmetatable({ position = vector(number + 0.0, 0.0), velocity = vector(1.0, number / 8) }, class)
end

function Body:drag() return self.position.y > 50 and 0.9 or 0.99 end

function Body:advance(seconds)
    self.velocity = self.velocity * self:drag()
    self.position = self.position + self.velocity * seconds
    return self.velocity:length()
end

local Rocket = setmetatable({}, Body)
Rocket.__index = Rocket

function Rocket:drag() return self.velocity:length() < 10 and 1.01 or 1.0 end

function programs.objects()
    local bodies, travelled = {}, 0.0
    for number = 1, 50 do
        bodies[number] = Body.new(number % 3 == 0 and Rocket or Body, number)
    end
    for _ = 1, 20 do
        for _, body in ipairs(bodies) do
            travelled = travelled + body:advance(0.25)
        end
    end
    return math.floor(travelled)
end

local function map(list, change)
    local result = {}
    for index, value in ipairs(list) do
        result[index] = change(value)
    end
    return result
end

local function fold(list, total, combine)
    for index = 1, #list do
        total = combine(total, list[index])
    end
    return total
end

local function range(last)
    local current = 0
    return function()
        current = current + 1
        return current <= last and current or nil
    end
end

local function fibonacci(number)
    return number < 2 and number or fibonacci(number - 1) + fibonacci(number - 2)
end

function programs.closures()
    local total = fibonacci(15)
    for factor = 1, 30 do
        local list = {}
        for number in range(60) do
            list[number] = number
        end
        total = fold(map(list, function(value) return value * factor end), total,
            function(sum, ...) return sum + math.max(...) % 7 end)
    end
    return total
end

local function quicksort(list, low, high)
    while low < high do
        local pivot, left, right = list[math.floor((low + high) / 2)], low, high
        repeat
            while list[left] < pivot do left = left + 1 end
            while list[right] > pivot do right = right - 1 end
            if left <= right then
                list[left], list[right] = list[right], list[left]
                left, right = left + 1, right - 1
            end
        until left > right
        quicksort(list, low, right)
        low = left
    end
end

function programs.sorting()
    local random, numbers, records = random_source(7), {}, {}
    for index = 1, 2000 do
        numbers[index] = random(10000)
    end
    quicksort(numbers, 1, #numbers)
    for index = 1, 200 do
        records[index] = { score = random(1000) }
    end
    table.sort(records, function(a, b) return a.score > b.score end)
    return numbers[500] + numbers[1500] + records[20].score
end

return programs
