//! Background work. The UI thread starts it and never waits for it.
//!
//! A read has a name, and cancels the earlier read of that name.
//! Writes run one at a time, in order, and are never dropped.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use crate::error::{Error, Result};

/// A cancelled read runs on until it next checks. While this many of one name still run, the newest waits, so that
/// a held key cannot pile up threads and their memory.
const MOST_CANCELLED: usize = 3;

type WriteFn = Box<dyn FnOnce() + Send>;
type ReadFn<M> = Box<dyn FnOnce(&Job<M>) -> Result<M> + Send>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What all jobs share: the way to wake the loop, the queue of writes, and their errors and progress.
#[derive(Clone)]
pub struct Runner(Arc<Shared>);

struct Shared {
    wake: Box<dyn Fn() + Send + Sync>,
    /// Its thread starts with the first write.
    writes: Mutex<Option<mpsc::Sender<WriteFn>>>,
    slow_writes: Mutex<Vec<JoinHandle<()>>>,
    /// Each error, and whether it came from a write.
    errors: Mutex<Vec<(Error, bool)>>,
    tasks: Mutex<Vec<Weak<Task>>>,
}

/// A job as the status line sees it.
struct Task {
    label: Mutex<String>,
    started: Instant,
    stale: AtomicBool,
    done: AtomicBool,
}

impl Task {
    fn is_stale(&self) -> bool {
        self.stale.load(Ordering::Relaxed)
    }

    fn is_running(&self) -> bool {
        !self.is_stale() && !self.done.load(Ordering::Acquire)
    }
}

impl Runner {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (writes, slow_writes, errors, tasks) = Default::default();
        Self(Arc::new(Shared { wake: Box::new(wake), writes, slow_writes, errors, tasks }))
    }

    /// Makes the loop update and draw. Any thread may call it.
    pub fn wake(&self) {
        (self.0.wake)();
    }

    /// Blocks until every write queued so far is done.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel::<()>();
        if let Some(writes) = &*lock(&self.0.writes) {
            _ = writes.send(Box::new(move || drop(done)));
        } else {
            return;
        }
        _ = wait.recv();
    }

    /// Blocks until the slow writes are done too.
    pub fn finish(&self) {
        self.flush();
        std::mem::take(&mut *lock(&self.0.slow_writes)).into_iter().for_each(|thread| _ = thread.join());
    }

    pub fn take_errors(&self) -> Vec<Error> {
        lock(&self.0.errors).drain(..).map(|(error, _)| error).collect()
    }

    /// Reports the error of a write whose message also goes back to its view.
    pub fn write_failed(&self, error: Error) {
        lock(&self.0.errors).push((error, true));
    }

    /// A write's error that the status line never got to show.
    pub fn take_failed_write(&self) -> Option<Error> {
        lock(&self.0.errors).drain(..).find_map(|(error, is_write)| is_write.then_some(error))
    }

    /// The label and start of the oldest running job that has a label.
    pub fn busy(&self) -> Option<(String, Instant)> {
        let running = |task: Arc<Task>| {
            Some((lock(&task.label).clone(), task.started))
                .filter(|(label, _)| task.is_running() && !label.is_empty())
        };
        lock(&self.0.tasks).iter().filter_map(Weak::upgrade).find_map(running)
    }

    fn task(&self, label: &str) -> Arc<Task> {
        let label = Mutex::new(label.to_owned());
        let task = Arc::new(Task { label, started: Instant::now(), stale: false.into(), done: false.into() });
        let mut tasks = lock(&self.0.tasks);
        tasks.retain(|task| task.strong_count() > 0);
        tasks.push(Arc::downgrade(&task));
        task
    }

    fn queue(&self, write: WriteFn) {
        let mut writes = lock(&self.0.writes);
        let writes = writes.get_or_insert_with(|| {
            let (sender, queue) = mpsc::channel::<WriteFn>();
            std::thread::spawn(move || queue.into_iter().for_each(|write| write()));
            sender
        });
        _ = writes.send(write);
    }
}

/// A view's jobs and their answers, which are messages of its own type. Dropping it cancels its reads.
///
/// A job's `Ok` arrives through `next`. Its `Err`, or its panic, goes to the status line; a view
/// that wants to handle a failure puts the `Result` in its message.
pub struct Jobs<M> {
    runner: Runner,
    sender: mpsc::Sender<(Arc<Task>, M)>,
    answers: mpsc::Receiver<(Arc<Task>, M)>,
    reads: HashMap<&'static str, Read<M>>,
    /// Cancelled reads whose threads may still run, each with its name.
    cancelled: Vec<(&'static str, Arc<Task>)>,
}

struct Read<M> {
    task: Arc<Task>,
    /// The work of `task`, until it gets its thread.
    unstarted: Option<ReadFn<M>>,
    /// A refresh to start once `task` is done.
    queued: Option<ReadFn<M>>,
}

/// What a running job uses to reach its view.
pub struct Job<M> {
    runner: Runner,
    sender: mpsc::Sender<(Arc<Task>, M)>,
    task: Arc<Task>,
}

impl<M: Send + 'static> Jobs<M> {
    pub fn new(runner: &Runner) -> Self {
        let (sender, answers) = mpsc::channel();
        Self { runner: runner.clone(), sender, answers, reads: HashMap::new(), cancelled: Vec::new() }
    }

    /// Starts `work` on its own thread, and cancels the last read of that name.
    /// After 200 ms the status line shows `label`, unless it is empty.
    pub fn read(
        &mut self,
        name: &'static str,
        label: &str,
        work: impl FnOnce(&Job<M>) -> Result<M> + Send + 'static,
    ) {
        self.cancel(name);
        let task = self.runner.task(label);
        self.reads.insert(name, Read { task, unstarted: Some(Box::new(work)), queued: None });
        self.start_reads();
    }

    /// A `read` without a label that lets the running one finish first. Under constant changes, cancelling
    /// each read would never update the screen.
    pub fn refresh(&mut self, name: &'static str, work: impl FnOnce(&Job<M>) -> Result<M> + Send + 'static) {
        match self.reads.get_mut(name) {
            Some(read) => read.queued = Some(Box::new(work)),
            None => self.read(name, "", work),
        }
    }

    pub fn is_idle(&self, name: &'static str) -> bool {
        !self.reads.contains_key(name)
    }

    /// Nothing more arrives from the read of this name.
    pub fn cancel(&mut self, name: &'static str) {
        if let Some(Read { task, unstarted, .. }) = self.reads.remove(name) {
            task.stale.store(true, Ordering::Relaxed);
            self.cancelled.extend(unstarted.is_none().then_some((name, task)));
        }
    }

    /// Runs `work` after all earlier writes, even if this view or the console closes first.
    pub fn write(&self, label: &str, work: impl FnOnce() -> Result<M> + Send + 'static) {
        let job = self.job(label);
        self.runner.queue(Box::new(move || job.run(true, |_| work())));
    }

    /// A `write` that may wait for another program. It has its own thread, so later writes do not wait for it.
    pub fn slow_write(&self, label: &str, work: impl FnOnce() -> Result<M> + Send + 'static) {
        let job = self.job(label);
        let thread = std::thread::spawn(move || {
            job.after_writes();
            job.run(true, |_| work());
        });
        lock(&self.runner.0.slow_writes).push(thread);
    }

    fn job(&self, label: &str) -> Job<M> {
        Job { runner: self.runner.clone(), sender: self.sender.clone(), task: self.runner.task(label) }
    }

    /// A `write` whose view must also learn of a failure: it then gets `failed`.
    pub fn try_write(&self, label: &str, work: impl FnOnce() -> Result<M> + Send + 'static, failed: M) {
        let runner = self.runner.clone();
        self.write(label, move || Ok(work().map_err(|error| runner.write_failed(error)).unwrap_or(failed)));
    }

    /// The next answer. `View::update` calls it until there is none.
    pub fn next(&mut self) -> Option<M> {
        self.start_reads();
        // Listed before the answers are taken, so that no read is forgotten while its answer is still to come.
        let finished: Vec<_> =
            self.reads.iter().filter(|(_, read)| !read.task.is_running()).map(|(name, _)| *name).collect();
        if let Some((_, message)) = self.answers.try_iter().find(|(task, _)| !task.is_stale()) {
            return Some(message);
        }
        for name in finished {
            if let Some(Read { queued: Some(work), .. }) = self.reads.remove(name) {
                self.read(name, "", work);
            }
        }
        None
    }

    fn start_reads(&mut self) {
        self.cancelled.retain(|(_, task)| !task.done.load(Ordering::Acquire));
        for (name, read) in &mut self.reads {
            let has_room = self.cancelled.iter().filter(|(other, _)| other == name).count() < MOST_CANCELLED;
            if let Some(work) = read.unstarted.take_if(|_| has_room) {
                let job =
                    Job { runner: self.runner.clone(), sender: self.sender.clone(), task: read.task.clone() };
                std::thread::spawn(move || job.run(false, work));
            }
        }
    }
}

impl<M> Drop for Jobs<M> {
    fn drop(&mut self) {
        self.reads.values().for_each(|read| read.task.stale.store(true, Ordering::Relaxed));
    }
}

impl<M> Job<M> {
    /// Sends an intermediate answer. False if the job was cancelled.
    pub fn send(&self, message: M) -> bool {
        let wanted = !self.is_stale() && self.sender.send((self.task.clone(), message)).is_ok();
        if wanted {
            self.runner.wake();
        }
        wanted
    }

    /// A newer read replaced this one, or its view closed. Long work checks it and stops.
    pub fn is_stale(&self) -> bool {
        self.task.is_stale()
    }

    /// Changes the label in the status line. It wakes nothing, so it can be called often.
    pub fn progress(&self, label: String) {
        *lock(&self.task.label) = label;
    }

    /// For a read that nobody waits for: colours and all other work get the processor first.
    pub fn lower_priority(&self) {
        // Elsewhere a priority is the whole process's.
        if cfg!(target_os = "linux") {
            _ = rustix::process::nice(10);
        }
    }

    /// Waits for the writes queued so far, so that this read sees them.
    pub fn after_writes(&self) {
        self.runner.flush();
    }

    fn run(self, is_write: bool, work: impl FnOnce(&Self) -> Result<M>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&self))).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Error::failed(format!("a background task crashed: {}", cause.unwrap_or("no reason given")))
                .hint("This is a bug in ovr; please report it."))
        });
        match outcome {
            Ok(message) => _ = self.sender.send((self.task.clone(), message)),
            Err(_) if self.is_stale() => {}
            Err(error) => lock(&self.runner.0.errors).push((error, is_write)),
        }
        self.task.done.store(true, Ordering::Release);
        self.runner.wake();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Jobs, and a channel that receives each wake-up.
    fn jobs() -> (Jobs<u32>, mpsc::Receiver<()>) {
        let (wake, woken) = mpsc::channel();
        (Jobs::new(&Runner::new(move || _ = wake.send(()))), woken)
    }

    fn answer(jobs: &mut Jobs<u32>, woken: &mpsc::Receiver<()>) -> u32 {
        loop {
            match jobs.next() {
                Some(number) => return number,
                None => woken.recv().unwrap(),
            }
        }
    }

    #[test]
    fn a_newer_read_silences_the_older() {
        let (mut jobs, woken) = jobs();
        jobs.read("name", "", |_| Ok(1));
        woken.recv().unwrap();
        jobs.read("name", "", |_| Ok(2));
        assert_eq!(answer(&mut jobs, &woken), 2);
    }

    #[test]
    fn reads_that_replace_each_other_do_not_pile_up_threads() {
        let (mut jobs, woken) = jobs();
        let (gate, (log, started)) = (Arc::new(Mutex::new(())), mpsc::channel());
        let closed = lock(&gate);
        for number in 0..250 {
            let (gate, log) = (Arc::clone(&gate), log.clone());
            jobs.read("name", "", move |_| Ok(gate.lock().map(|_| log.send(number)).map_or(0, |_| number)));
        }
        drop((closed, log));
        assert_eq!(answer(&mut jobs, &woken), 249);
        assert_eq!(started.iter().count(), MOST_CANCELLED + 1);
    }

    #[test]
    fn refreshes_wait_their_turn_and_only_the_last_runs() {
        let (mut jobs, woken) = jobs();
        let (release, held) = mpsc::channel();
        jobs.read("name", "Loading", move |_| Ok(held.recv().unwrap()));
        jobs.refresh("name", |_| Ok(2));
        jobs.refresh("name", |_| Ok(3));
        assert_eq!(jobs.runner.busy().unwrap().0, "Loading");
        release.send(1).unwrap();
        assert_eq!([answer(&mut jobs, &woken), answer(&mut jobs, &woken)], [1, 3]);
        assert_eq!(jobs.runner.busy(), None);
    }

    #[test]
    fn writes_keep_their_order_and_outlive_their_view_and_a_panic() {
        let (jobs, _woken) = jobs();
        let runner = jobs.runner.clone();
        let (log, written) = mpsc::channel();
        jobs.write("", || panic!("on purpose"));
        for number in 0..50 {
            let log = log.clone();
            jobs.write("", move || Ok(log.send(number).map_or(0, |()| number)));
        }
        drop(jobs);
        runner.flush();
        assert!(written.try_iter().eq(0..50));
        assert_eq!(runner.take_errors()[0].cause, "a background task crashed: on purpose");
    }
}
