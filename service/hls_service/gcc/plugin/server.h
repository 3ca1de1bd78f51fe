// Pauses before each function, and compiles it under trial orders in forks. sweep.py is the other end.
//
// We send the function's name. A request is a line with "try", "describe" or "go", and then lines as in an order
// file. The first two come with a descriptor for the answer.

struct Request {
  std::string verb;
  int seconds = 0, descriptor = -1;
  Section section;
};

static Request receive_request(int socket) {
  static char text[1 << 16];
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  iovec buffer = {text, sizeof text};
  msghdr message = {nullptr, 0, &buffer, 1, control, sizeof control};
  ssize_t length = recvmsg(socket, &message, 0);
  if (length <= 0) _exit(FATAL_EXIT_CODE);  // nobody is waiting any more

  Request request;
  if (cmsghdr *header = CMSG_FIRSTHDR(&message)) memcpy(&request.descriptor, CMSG_DATA(header), sizeof(int));
  std::istringstream lines(std::string(text, length));
  lines >> request.verb >> request.seconds;
  for (std::string line; std::getline(lines, line);) {
    Words words = split(line);
    if (!words.empty()) request.section.lines[words[0]].assign(words.begin() + 1, words.end());
  }
  return request;
}

static void become_trial(int socket, const Request &request) {
  close(socket);
  alarm(request.seconds);
  for (int crash : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) signal(crash, SIG_DFL);  // with no backtrace to wait for
  param_ggc_min_heapsize = INT_MAX;                                                     // nor a collection
  asm_out_file = fdopen(request.descriptor, "w");
  in_section = nullptr;
}

// Returns the order to compile the function under: once in each trial's process, and last in our own.
static Section serve(int socket, const std::string &function, bool &is_trial) {
  fflush(asm_out_file);
  signal(SIGCHLD, SIG_IGN);
  send(socket, function.data(), function.size(), 0);
  while (true) {
    Request request = receive_request(socket);
    if (request.verb == "go") return request.section;
    if (request.verb == "describe") {
      dprintf(request.descriptor, "%s", describe_body().c_str());
    } else if (fork() == 0) {
      is_trial = true;
      become_trial(socket, request);
      return request.section;
    }
    close(request.descriptor);
  }
}
