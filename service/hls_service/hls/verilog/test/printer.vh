  // printf, puts and putchar, each letter checked against what the program must print.
  localparam PRINTF = 0, PUTS = 1, PUTCHAR = 2, VALUE = 3, SWAP = 4;
  reg [2:0] job_kind [0:JOBS];
  reg [6:0] job_bits [0:JOBS];
  reg [63:0] job_value [0:JOBS];
  reg [7:0] expected [0:LETTERS];
  integer jobs, job, letters = 0, misprints = 0, log = 0;

  task add(input [2:0] kind, input [6:0] bits, input [63:0] value);
    begin
      {job_kind[jobs], job_bits[jobs], job_value[jobs]} = {kind, bits, value};
      jobs = jobs + 1;
    end
  endtask

  task put(input [7:0] letter);
    begin
      if (log) $fwrite(log, "%h", letter);
      else $write("%c", letter);
      if (letters >= LETTERS || letter !== expected[letters]) misprints = misprints + 1;
      letters = letters + 1;
    end
  endtask

  // A conversion is a prefix, zeros, and then either digits or a string in memory.
  reg [31:0] at, string_at;
  reg [7:0] letter;
  reg [15:0] prefix;
  reg [8*DIGITS-1:0] digits;
  reg left, plus, space, alternate, zero;
  integer width, precision, bits, length, zeros;

  task advance;
    begin
      at = at + 1;
      letter = peek(at);
    end
  endtask

  task read_number(output integer number);
    if (letter == "*") begin
      job = job + 1;
      number = job_value[job][31:0];
      advance;
    end else begin
      number = 0;
      while (letter >= "0" && letter <= "9") begin
        number = 10 * number + letter - "0";
        advance;
      end
    end
  endtask

  // From the letter after a percent sign to the one that names the conversion.
  task read_conversion;
    begin
      {left, plus, space, alternate, zero} = 0;
      while (letter == "-" || letter == "+" || letter == " " || letter == "#" || letter == "0") begin
        {left, plus, space} = {left, plus, space} | {letter == "-", letter == "+", letter == " "};
        {alternate, zero} = {alternate, zero} | {letter == "#", letter == "0"};
        advance;
      end
      read_number(width);
      if (width < 0) {left, width} = {1'b1, -width};
      precision = -1;
      if (letter == ".") begin
        advance;
        read_number(precision);
      end
      bits = 32;
      while (letter == "h" || letter == "l" || letter == "L" || letter == "q" || letter == "j" || letter == "z"
             || letter == "t") begin
        bits = letter != "h" ? 64 : bits == 32 ? 16 : 8;
        advance;
      end
    end
  endtask

  task convert_integer(input [63:0] given);
    reg [63:0] value, base;
    begin
      value = given << (64 - bits);
      if (letter == "d" || letter == "i") begin
        prefix = value[63] ? "-" : plus ? "+" : space ? " " : 0;
        value = value[63] ? -value : value;
      end
      value = value >> (64 - bits);
      base = letter == "o" ? 8 : letter == "x" || letter == "X" || letter == "p" ? 16 : 10;
      if (value && base == 16 && (alternate || letter == "p")) prefix = "0x";
      for (length = 0; value; length = length + 1) begin
        digits[8*length+:8] = value % base + (value % base < 10 ? "0" : "a" - 10);
        value = value / base;
      end
      zeros = (precision < 0 ? 1 : precision) - length;
      if (alternate && base == 8 && zeros < 1) zeros = 1;
      zero = zero && precision < 0;
    end
  endtask

  task convert_float(input [63:0] value);
    reg [8*DIGITS-1:0] rest;
    begin
      prefix = value[63] ? "-" : plus ? "+" : space ? " " : 0;
      if (&value[62:52]) {zero, digits[23:0]} = {1'b0, value[51:0] ? "nan" : "inf"};
      else format_float(letter | 8'h20, precision < 0 ? 6 : precision, $bitstoreal({1'b0, value[62:0]}), digits);
      length = 0;
      for (rest = digits; rest; rest = rest >> 8) length = length + 1;
    end
  endtask

  task convert;
    begin
      job = job + 1;
      {prefix, digits, zeros, string_at} = 0;
      if (job_bits[job] < bits) bits = job_bits[job];
      case (letter | 8'h20)
        "c": {length, digits[7:0]} = {32'd1, job_value[job][7:0]};
        "s": begin
          string_at = job_value[job];
          digits[7:0] = peek(string_at);
          for (length = 0; length != precision && digits[7:0]; length = length + 1)
            digits[7:0] = peek(string_at + length + 1);
        end
        "e", "f", "g": convert_float(job_value[job]);
        default: convert_integer(job_value[job]);
      endcase
    end
  endtask

  task put_conversion;
    integer i, signs, spaces;
    reg [7:0] next;
    begin
      signs = (prefix[15:8] != 0) + (prefix[7:0] != 0);
      if (zeros < 0) zeros = 0;
      spaces = width > signs + zeros + length ? width - signs - zeros - length : 0;
      if (zero && !left && letter != "s" && letter != "c") {zeros, spaces} = {zeros + spaces, 32'd0};
      for (i = left ? 0 : -spaces; i < signs + zeros + length + (left ? spaces : 0); i = i + 1) begin
        if (i < 0 || i >= signs + zeros + length) next = " ";
        else if (i < signs) next = prefix[8*(signs-1-i)+:8];
        else if (i < signs + zeros) next = "0";
        else if (letter == "s") next = peek(string_at + i);
        else next = digits[8*(signs+zeros+length-1-i)+:8];
        put(letter < "a" && next >= "a" ? next - 32 : next);
      end
    end
  endtask

  task do_jobs;
    reg [2:0] kind;
    reg converts;
    for (job = 0; job < jobs; job = job + 1) begin
      {kind, at} = {job_kind[job], job_value[job][31:0]};
      if (kind == SWAP) swap(at);
      letter = kind == PRINTF || kind == PUTS ? peek(at) : 0;
      while (letter) begin
        converts = kind == PRINTF && letter == "%";
        if (converts) advance;
        if (converts && letter != "%") begin
          read_conversion;
          convert;
          put_conversion;
        end else put(letter);
        advance;
      end
      if (kind == PUTS || kind == PUTCHAR) put(kind == PUTS ? 8'd10 : at[7:0]);
    end
  endtask
