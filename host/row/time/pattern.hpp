// Java's patterns for times, such as yyyy-MM-dd HH:mm:ss, as far as Spark takes them. They write and read English, in
// UTC. A run of one letter is a field, text in single quotes stands for itself, and [brackets] hold an optional part.
#pragma once

#include "row/text/pieces.hpp"
#include "row/time/parts.hpp"

namespace saltjoin {

// Cuts a pattern into its fields and its single bytes.
class PatternReader {
 public:
  struct Token {
    char byte;
    std::uint32_t letters;  // 0 for a byte that stands for itself. A bracket is a field of one letter.
  };

  SJ_HOST_DEVICE explicit PatternReader(Cell pattern) : at_(pattern.data), end_(pattern.data + pattern.size) {}

  // False at the end.
  SJ_HOST_DEVICE bool next(Token& token) {
    while (at_ != end_) {
      token = {*at_++, 0};
      if (token.byte == '\'' && (at_ == end_ || *at_ != '\'')) {
        is_quoted_ = !is_quoted_;
        continue;
      }
      const bool is_letter = (token.byte | 0x20) >= 'a' && (token.byte | 0x20) <= 'z';
      if (token.byte == '\'') ++at_;
      if (!is_quoted_ && (is_letter || token.byte == '[' || token.byte == ']')) token.letters = 1;
      for (; !is_quoted_ && is_letter && at_ != end_ && *at_ == token.byte; ++at_) ++token.letters;
      return true;
    }
    return false;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool is_quoted() const { return is_quoted_; }

 private:
  const char* at_;
  const char* end_;
  bool is_quoted_ = false;
};

enum class PatternUse : std::uint8_t { kWriting, kReading };

// The letters that each use takes, each with the longest run of it.
SJ_HOST_DEVICE inline const char* pattern_letters(PatternUse use) {
  return use == PatternUse::kReading ? "y6M4L4d2D3H2k2h2K2m2s2S9a1X5x5Z5[1]1"
                                     : "y6M4L4d2D3H2k2h2K2m2s2S9a1X5x5Z5[1]1E4Q4q2F1G3z3";
}

SJ_HOST_DEVICE inline bool is_known_field(PatternReader::Token field, PatternUse use) {
  const char* letter = pattern_letters(use);
  while (*letter != '\0' && *letter != field.byte) letter += 2;
  return *letter != '\0' && field.letters <= static_cast<std::uint32_t>(letter[1] - '0');
}

// The name of that number in a list with a space after each. Three letters give its short form.
SJ_HOST_DEVICE inline Cell name_among(const char* names, std::int32_t number, std::uint32_t letters) {
  for (; number != 0; ++names) number -= *names == ' ' ? 1 : 0;
  Cell name{names, 3, 0};
  while (letters > 3 && names[name.size] != ' ') ++name.size;
  return name;
}

SJ_HOST_DEVICE inline Cell name_of_month(std::int32_t month, std::uint32_t letters) {
  return name_among("January February March April May June July August September October November December ", month - 1,
                    letters);
}

// Counts the bytes of a time, and writes them too if it has an address.
class TimeWriter {
 public:
  SJ_HOST_DEVICE TimeWriter(CivilTime time, char* to) : time_(time), to_(to) {}

  [[nodiscard]] SJ_HOST_DEVICE std::uint64_t size() const { return size_; }

  // False if the pattern is faulty.
  SJ_OUT_OF_LINE SJ_HOST_DEVICE bool write(Cell pattern) {
    PatternReader reader(pattern);
    for (PatternReader::Token token{}; reader.next(token);) {
      if (token.letters == 0) {
        put(token.byte);
      } else if (!is_known_field(token, PatternUse::kWriting)) {
        return false;
      } else if (const Cell word = word_for(token.byte, token.letters); word.data != nullptr) {
        put(word);
      } else {
        put_number(token.byte, token.letters);
      }
    }
    return !reader.is_quoted();
  }

 private:
  SJ_HOST_DEVICE void put(char byte) {
    if (to_ != nullptr) to_[size_] = byte;
    ++size_;
  }

  SJ_HOST_DEVICE void put(Cell text) {
    if (to_ != nullptr) copy_cell(to_ + size_, text);
    size_ += text.size;
  }

  // It has no address if the field is a number.
  [[nodiscard]] SJ_HOST_DEVICE Cell word_for(char letter, std::uint32_t letters) const {
    const Date date = time_.date;
    if ((letter == 'M' || letter == 'L') && letters >= 3) return name_of_month(date.month, letters);
    if (letter == 'Q' && letters >= 3) {
      const std::int32_t before = (date.month - 1) / 3;
      return letters == 3 ? Cell{&"Q1Q2Q3Q4"[2 * before], 2, 0}
                          : Cell{&"1st quarter2nd quarter3rd quarter4th quarter"[11 * before], 11, 0};
    }
    switch (letter) {
      case 'E':
        return name_among("Monday Tuesday Wednesday Thursday Friday Saturday Sunday ",
                          days_since_monday(days_since_1970(date)), letters);
      case 'a': return {time_.nanos < kNanosPerDay / 2 ? "AM" : "PM", 2, 0};
      case 'G': return {date.year > 0 ? "AD" : "BC", 2, 0};
      case 'z': return {"UTC", 3, 0};
      case 'X': return {"Z", 1, 0};
      case 'x': return letters == 1 ? Cell{"+00", 3, 0} : letters % 2 == 0 ? Cell{"+0000", 5, 0} : Cell{"+00:00", 6, 0};
      case 'Z': return letters <= 3 ? Cell{"+0000", 5, 0} : letters == 4 ? Cell{"GMT", 3, 0} : Cell{"Z", 1, 0};
      case '[':
      case ']': return {"", 0, 0};
      default: return {nullptr, 0, 0};
    }
  }

  [[nodiscard]] SJ_HOST_DEVICE std::int32_t number_for(char letter, std::uint32_t letters) const {
    const Date date = time_.date;
    const auto seconds = static_cast<std::int32_t>(time_.nanos / kNanosPerSecond);
    const std::int32_t hour = seconds / 3600;
    switch (letter) {
      case 'y': return letters == 2 ? greater(date.year, -date.year) % 100 : date.year;
      case 'M':
      case 'L': return date.month;
      case 'd': return date.day;
      case 'D': return day_of_year(date);
      case 'F': return (date.day - 1) % 7 + 1;
      case 'H': return hour;
      case 'k': return (hour + 23) % 24 + 1;
      case 'h': return (hour + 11) % 12 + 1;
      case 'K': return hour % 12;
      case 'm': return seconds / 60 % 60;
      case 's': return seconds % 60;
      case 'S':
        return static_cast<std::int32_t>(time_.nanos % kNanosPerSecond) /
               static_cast<std::int32_t>(power_of_ten(9 - letters));
      default: return (date.month + 2) / 3;
    }
  }

  // Zeros pad it to its letters. A year that has more digits than its four or more letters has a sign.
  SJ_HOST_DEVICE void put_number(char letter, std::uint32_t letters) {
    const std::int32_t number = number_for(letter, letters);
    char digits[10];
    std::uint32_t count = 0;
    for (std::int32_t rest = greater(number, -number); rest != 0 || count < letters; rest /= 10)
      digits[count++] = static_cast<char>('0' + rest % 10);
    if (number < 0 || (letters >= 4 && count > letters)) put(number < 0 ? '-' : '+');
    while (count != 0) put(digits[--count]);
  }

  CivilTime time_;
  char* to_;
  std::uint64_t size_ = 0;
};

// Reads a whole text by a pattern. What that lacks comes from the start of 1970.
class TimeParser {
 public:
  enum class Outcome : std::uint8_t { kRead, kNoTime, kBadPattern };

  SJ_HOST_DEVICE explicit TimeParser(Cell text) : state_{{text.data, text.data + text.size}} {}

  SJ_OUT_OF_LINE SJ_HOST_DEVICE Outcome read(Cell pattern, Int128& nanos) {
    constexpr std::uint32_t kMostDepth = 4;
    State before_part[kMostDepth];
    std::uint32_t depth = 0;
    std::uint32_t failed_depth = 0;  // Plus 1, so that 0 is none. The rest of that part is passed over.
    PatternReader reader(pattern);
    for (PatternReader::Token token{}; reader.next(token);) {
      if (token.letters != 0 && !is_known_field(token, PatternUse::kReading)) return Outcome::kBadPattern;
      if (token.letters != 0 && token.byte == '[') {
        if (depth == kMostDepth) return Outcome::kBadPattern;
        before_part[depth++] = state_;
      } else if (token.letters != 0 && token.byte == ']') {
        if (depth == 0) return Outcome::kBadPattern;
        if (failed_depth > depth--) failed_depth = 0;
      } else if (failed_depth == 0 && !(token.letters == 0 ? skip_byte(token.byte) : field(token))) {
        failed_depth = depth + 1;
        if (depth != 0) state_ = before_part[depth - 1];
      }
    }
    if (reader.is_quoted()) return Outcome::kBadPattern;
    return failed_depth != 1 && state_.text.is_done() && resolve(nanos) ? Outcome::kRead : Outcome::kNoTime;
  }

 private:
  static constexpr std::int32_t kUnread = -1;

  struct State {
    TimeReader text{};
    std::int32_t year = 1970;
    std::int32_t month = kUnread;
    std::int32_t day = kUnread;
    std::int32_t day_of_year = kUnread;
    std::int32_t hour = kUnread;
    std::int32_t hour_of_half = kUnread;
    std::int32_t half = kUnread;  // 0 before noon, and 1 after it.
    std::int32_t minute = 0;
    std::int32_t second = 0;
    std::int32_t nanos = 0;
    std::int32_t offset = 0;  // In seconds.
  };

  // Letters match in any case.
  SJ_HOST_DEVICE bool skip_byte(char byte) {
    const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    return state_.text.skip(byte) || (is_letter && state_.text.skip(static_cast<char>(byte ^ 0x20)));
  }

  SJ_HOST_DEVICE bool month_name(std::uint32_t letters) {
    const TimeReader start = state_.text;
    for (state_.month = 1; state_.month <= 12; ++state_.month, state_.text = start) {
      const Cell name = name_of_month(state_.month, letters);
      std::uint32_t same = 0;
      while (same < name.size && skip_byte(name.data[same])) ++same;
      if (same == name.size) return true;
    }
    return false;
  }

  // Takes Z, GMT, +02, +0200 and +02:00, for any of the letters.
  SJ_HOST_DEVICE bool offset() {
    TimeReader& text = state_.text;
    const bool has_name = skip_byte('Z') || text.skip_word("gmt");
    const bool is_negative = text.skip('-');
    if (!is_negative && !text.skip('+')) return has_name;
    const std::int32_t hours = text.number(2, 2);
    const std::int32_t minutes = text.skip(':') || text.at_digit() ? text.number(2, 2) : 0;
    state_.offset = (is_negative ? -60 : 60) * (60 * hours + minutes);
    return hours >= 0 && hours <= 18 && minutes >= 0 && minutes < 60;
  }

  SJ_HOST_DEVICE bool field(PatternReader::Token token) {
    const char letter = token.byte;
    const auto letters = static_cast<int>(token.letters);
    TimeReader& text = state_.text;
    if ((letter == 'M' || letter == 'L') && letters >= 3) return month_name(token.letters);
    if (letter == 'X' || letter == 'x' || letter == 'Z') return offset();
    if (letter == 'a') {
      state_.half = text.skip_word("pm") ? 1 : 0;
      return state_.half == 1 || text.skip_word("am");
    }
    // One letter takes any digits, and so does a year of three.
    const bool is_open = letters == 1 || (letter == 'y' && letters == 3);
    const char* const first = text.at;
    const int most = letter == 'S' ? letters : is_open ? 9 : letter == 'D' ? 3 : letters;
    const std::int32_t number = text.number(letter == 'S' ? 1 : letters, most);
    if (number < 0) return false;
    switch (letter) {
      case 'y': state_.year = letters == 2 ? 2000 + number : number; return true;
      case 'M':
      case 'L': state_.month = number; return true;
      case 'd': state_.day = number; return true;
      case 'D': state_.day_of_year = number; return true;
      case 'H': state_.hour = number; return number < 24;
      case 'k': state_.hour = number % 24; return number >= 1 && number <= 24;
      case 'h': state_.hour_of_half = number % 12; return number >= 1 && number <= 12;
      case 'K': state_.hour_of_half = number; return number < 12;
      case 'm': state_.minute = number; return number < 60;
      case 's': state_.second = number; return number < 60;
      default: break;
    }
    state_.nanos = number * static_cast<std::int32_t>(power_of_ten(9 - static_cast<std::uint32_t>(text.at - first)));
    return true;
  }

  // False if the fields are no time, or contradict each other.
  SJ_HOST_DEVICE bool resolve(Int128& nanos) const {
    const auto agrees = [](std::int32_t read, std::int32_t other) { return read == kUnread || read == other; };
    const State& read = state_;
    Date date{read.year, read.month == kUnread ? 1 : read.month, read.day == kUnread ? 1 : read.day};
    if (read.day_of_year != kUnread) {
      date = {read.year, 1, 1};
      if (!add_days(date, read.day_of_year - 1) || date.year != read.year) return false;
    }
    const std::int32_t hour =
        read.hour != kUnread ? read.hour : greater(read.hour_of_half, 0) + 12 * greater(read.half, 0);
    if (!is_valid(date) || !agrees(read.month, date.month) || !agrees(read.day, date.day) ||
        !agrees(read.half, hour / 12) || !agrees(read.hour_of_half, hour % 12)) {
      return false;
    }
    nanos = timestamp_of(date, (hour * 3600 + read.minute * 60 + read.second - read.offset) * kNanosPerSecond +
                                   read.nanos / 1000 * 1000);
    return true;
  }

  State state_;
};

}  // namespace saltjoin
